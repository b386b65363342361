from uuid import uuid4

import pytest

from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import ErasedSpace
from tests.fixtures.people import Api, agent, api, pages, person
from tests.support.upgrades import migrate_data


def actions(actor, query=""):
    return [event["action"] for event in api(actor).get(f"/audit?{query}").json()["results"]]


@pytest.mark.parametrize("before_the_upgrade", [False, True])
def test_an_erased_spaces_events_stay_for_those_who_saw_them(
    before_the_upgrade, owner, teammate, team, tenant_admin, outsider
):
    co_owner, former = person("co-owner"), person("former")
    for name in ("co-owner", "former"):
        api(owner).post("/spaces/team/members", {"username": name, "role": "owner"})
    api(owner).patch("/spaces/team/members/former", {"role": "reader"})
    api(teammate).post("/notes", {"space": "team", "title": "Plan", "body": "x"})
    before = actions(owner, "space=team")
    assert api(tenant_admin).delete("/spaces/team").status_code == 204
    if before_the_upgrade:
        ErasedSpace.objects.all().delete()
        migrate_data("memory", "0007_erased_spaces")

    for actor in (owner, co_owner, tenant_admin):
        assert actions(actor, f"space={team.id}") == ["space.erase", *before]
        page = pages(actor).get("/admin/memory/auditevent/").text
        assert ("Note: created" in page, "An erased space" in page) == (True, True)
    for actor in (former, outsider):
        assert "note.create" not in actions(actor)
        assert api(actor).get(f"/audit?space={team.id}").status_code == 404
    assert api(owner).get(f"/audit?space={uuid4()}").status_code == 404


def test_erasing_users_and_applications_keeps_the_tenants_events_and_shows_no_personal_ones(
    teammate, team, tenant_admin
):
    bot = create_application(tenant_admin, name="Bot")
    key = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id)
    for client in (api(teammate), Api(key.secret, {"Daybook-User": "c1"})):
        assert client.post("/notes", {"title": "Private", "body": "x"}).status_code == 201
    agent(teammate).post("/notes", {"space": "team", "title": "Shared", "body": "x"})
    before = actions(tenant_admin)
    api(tenant_admin).post(f"/users/{teammate.user.id}/erase")
    api(tenant_admin).delete(f"/applications/{bot.id}")
    migrate_data("memory", "0007_erased_spaces")

    assert actions(tenant_admin) == ["application.erase", "user.erase", *before]
    assert before.count("note.create") == 1
    assert "or of someone since erased" in pages(tenant_admin).get("/admin/memory/auditevent/").text
