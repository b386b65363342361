"""Whatever an inspector presses on a page of content, the refusal says how to become themself again."""

import re

import pytest
from django.urls import resolve

from contexts.curation.sets import create_set
from memory.identity.access import Actor
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import User
from memory.identity.spaces.projects import create_project
from reflection.profile.services import add_line
from reflection.reader.tags import Named
from reflection.rules.services import add_learning_rule
from reflection.signals.services import create_signal
from tests.contexts.helpers import note
from tests.fixtures.conversations import say
from tests.fixtures.entities import link
from tests.fixtures.memories import remember
from tests.fixtures.people import Api, pages
from tests.support.forms import forms_in, is_chrome, open_form
from tests.sweep.scene import Scene, snapshot
from tests.sweep.walk import Targets, patterns

CONTENT = re.compile(r"(memory\.admin\.(notes|memories|conversations)|contexts\.admin|reflection\.admin)\.")
ADVICE = "Stop inspecting to act as yourself."


@pytest.fixture
def scene(tenant_admin):
    bot = create_application(tenant_admin, name="Bot", inspectors=["tenant-admin"])
    secret = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id).secret
    user = Actor(User.objects.get(id=Api(secret, {"Daybook-User": "c1"}).get("/me").json()["id"]))
    create_set(user, name="Kit", notes=[note(user, "Rules", pinned=True).id])
    say(user), create_signal(user, text="Pay."), add_learning_rule(user, data_source="a")
    link(remember(user, "I like Kyoto."), Named("place", "Kyoto"))
    add_line(user, section="explicit", text="Potter")
    return Scene(user, user.user.personal_space, create_project(user, path="site"))


def test_no_page_of_content_offers_a_form_that_would_be_refused(tenant_admin, scene):
    client, targets, before = pages(tenant_admin), Targets(scene), snapshot(scene)
    client.post(f"/admin/inspect/{scene.owner.user.id}/")
    views = [(pattern, view) for pattern, view in patterns() if CONTENT.match(view.__module__)]
    refused, offered, unexplained = set(), set(), set()
    for path in {path for pattern, view in views if not hasattr(view, "repeatable") for path in targets.paths(pattern)}:
        page, name = client.get(path), resolve(path).url_name
        if page.status_code == 403:
            (refused if ADVICE in page.text else unexplained).add(name)
        elif page.status_code == 200 and page["Content-Type"].startswith("text/html"):
            forms = [form for form in forms_in(page.text, path) if form.buttons and not is_chrome(form)]
            offered |= {(name, form.action) for form in forms if form.action != "/admin/inspect/stop/"}
    assert (offered, unexplained) == (set(), set())
    assert refused >= {"note_add", "memory_add", "signal_add", "signal", "signal_snooze", "round_note", "connect"}
    assert snapshot(scene) == before


def test_a_button_of_an_older_tab_gives_the_advice(tenant_admin, scene):
    client, targets = pages(tenant_admin), Targets(scene)
    client.post(f"/admin/inspect/{scene.owner.user.id}/")
    first = {name: targets.named(name)[0] for name in ("note", "memory", "signal", "round")}
    for path, data in [
        ("memory/note/{note}/act/", {"act": "trash"}),
        ("context/pin-note/{note}/", {"unpin": "personal"}),
        ("context/pin-memory/{memory}/", {}),
        ("context/", {"pick": first["note"]}),
        ("memory/memory/{memory}/", {"act": "keep"}),
        ("memory/round/{round}/", {"outcome": "error"}),
        ("agenda/{signal}/act/", {"act": "done"}),
        ("profile/", {"section": "explicit", "text": "Painter"}),
        ("memory/note/add/", {"body": "Text"}),
    ]:
        assert ADVICE in client.post(f"/admin/{path.format(**first)}", data).text, path


def test_an_older_tab_of_ones_own_gives_the_advice_and_keeps_the_text(tenant_admin, scene):
    client, own = pages(tenant_admin), note(tenant_admin, "Mine")
    edit = open_form(client, f"/admin/memory/note/{own.id}/edit/")
    tag = open_form(client, "/admin/memory/note/bulk/?bulk=tag&rows=all")
    listed = open_form(client, "/admin/memory/note/", "action")
    client.post(f"/admin/inspect/{scene.owner.user.id}/")
    for refused in (edit.send(client, body="my-words"), tag.send(client, tag="my-words")):
        assert (ADVICE in refused.text, "my-words" in refused.text) == (True, True)
    assert ADVICE in client.get(edit.page).text
    for action in ("trash", "tag"):
        assert ADVICE in listed.send(client, action=action, _selected_action=own.id, index=0).text

    client.post("/admin/inspect/stop/")
    assert edit.send(client, body="my-words").status_code == 302
