import re
from pathlib import Path

import pytest

from memory.identity.accounts.invitations import invite
from memory.identity.applications.services import create_application
from memory.identity.models import Application
from memory.memories.models import Memory
from memory.memories.services import create_memory
from tests.fixtures.people import pages, person
from tests.sweep.forms import FormSweep
from tests.sweep.scene import set_scene

ROOT = Path(__file__).parents[2]
MECHANISM = [ROOT / f"memory/admin/base/{name}.py" for name in ("refusals", "sending", "tickets")]


@pytest.fixture
def sweep(db, settings):
    settings.DAYBOOK_RATE_LIMIT = "1000000/min"
    owner = person("owner", tenant_admin=True, superuser=True)
    person("colleague")
    scene = set_scene(owner)
    invite(owner, invitee="Newcomer")
    create_application(owner, name="Reader", spaces=[scene.space.id])
    for application in Application.objects.all():
        application.inspectors.add(owner.user)
    Memory.objects.filter(id=create_memory(owner, text="I may like tea.").id).update(status=Memory.Status.PENDING)
    client = pages(owner)
    client.raise_request_exception = False
    return FormSweep(scene, client)


def test_every_form_needs_its_ticket_acts_once_and_overwrites_nothing_unseen(sweep):
    found = sweep.find()
    assert [fault for each in found for fault in sweep.faults(each)] == []

    # The sweep must have got far enough to prove something.
    assert len(sweep.acted) > 50
    assert {"note_edit.body", "person.email", "space_settings.retention_days", "context.tokens"} <= sweep.edits
    assert {"space", "members_add"} <= sweep.acted  # Their people come from a picker.


def test_the_sweep_notices_forms_outside_the_mechanism(sweep, settings):
    settings.ROOT_URLCONF = "tests.sweep.planted_forms"
    assert [fault for each in sweep.find("/planted/") for fault in sweep.faults(each)] == [
        "has no ticket: bare",
        "is taken without its ticket: unchecked",
        "acts twice: unchecked",
        "overwrites name unasked: edit",
        "puts back the old name: edit",
    ]


def test_no_template_leaves_out_the_ticket_even_in_a_state_that_the_sweep_lacks():
    posting = re.compile(r'<form[^>]*(?:method="post"|hx-post).*?</form>', re.DOTALL)
    bare = [
        path.name
        for path in (ROOT / "templates").rglob("*.html")
        for form in posting.findall(path.read_text())
        if not re.search(r"{% form_ticket|base/fields\.html|in again %}", form)
    ]
    assert bare == []


def test_no_page_parses_a_post_by_hand():
    modules = [path for path in ROOT.glob("[cmr]*/admin/**/*.py") if path not in MECHANISM]
    by_hand = [path.name for path in modules if re.search(r"request\.POST[.\[]|in request\.POST", path.read_text())]
    assert len(modules) > 40
    assert by_hand == []
