"""Plants markers as one user, then walks every route and page as everyone else."""

import io
import re
import zipfile

import pytest
from django.db import transaction

from memory.identity import access
from memory.identity.models import Membership
from tests.fixtures.people import api, pages, person
from tests.support.mcp import HEADERS
from tests.sweep.scene import MARKER, content_of, set_scene, snapshot
from tests.sweep.walk import probes

# A tenant admin may erase a colleague or a shared space, and change a shared space's settings, without reading them.
ADMINS_RIGHT = re.compile(r"^delete \S+/spaces/[^/]+$|/(spaces?|users?)/[^/]+/erase/?$|/thresholds/?$")


@pytest.fixture
def scene(owner, team, settings):
    settings.DAYBOOK_RATE_LIMIT = "1000000/min"
    return set_scene(owner)


def text_of(response):
    body = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return body.decode(errors="replace").lower()


def faults(scene, visitor):
    clients = {True: api(visitor), False: pages(visitor)}
    clients[False].raise_request_exception = False
    before = snapshot(scene)
    for probe in probes(scene):
        # Each request is undone, so that what one was allowed to do doesn't change what the next may.
        with transaction.atomic():
            response = getattr(clients[probe.is_api], probe.method)(probe.path, probe.data, headers=HEADERS)
            # What the visitor sent may come back; only the rest of the marker's uses are the owner's.
            if MARKER in (text := text_of(response)) and MARKER not in f"{probe.path}{probe.data}":
                yield f"leak: {probe}"
            elif (response.status_code >= 500 and response.status_code != 503) or "server_error" in text:
                yield f"{response.status_code}: {probe}"
            elif _may_have_written(probe, response, visitor) and snapshot(scene) != before:
                yield f"changed the owner's data: {probe}"
            transaction.set_rollback(True)


def _may_have_written(probe, response, visitor):
    if (
        visitor.is_tenant_admin
        and visitor.user.tenant.slug == "acme"
        and ADMINS_RIGHT.search(f"{probe.method} {probe.path}")
    ):
        return False
    return probe.method != "get" and response.status_code < 400 and (probe.is_api or response.status_code == 302)


@pytest.mark.parametrize("who", ["teammate", "outsider", "tenant_admin", "superuser"])
def test_nobody_else_sees_or_changes_the_owners_data(scene, who, request):
    assert list(faults(scene, request.getfixturevalue(who))) == []


def test_the_sweep_notices_a_missing_scope_filter(scene, monkeypatch):
    monkeypatch.setattr(access, "_memberships", lambda actor: Membership.objects.all())
    assert next(faults(scene, person("stranger", tenant="rival"))).startswith(("leak", "changed"))


def test_every_model_of_content_is_planted(scene):
    assert len(content_of(scene)) > 10
    assert [model.__name__ for model, rows in content_of(scene).items() if not rows] == []
