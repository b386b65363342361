import pytest

from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.spaces.members import add_member
from tests.fixtures.people import Api, agent, api, pages

LIST = "/spaces/team/applications"


@pytest.fixture
def bot(owner, team, tenant_admin):
    add_member(owner, space=team.id, username="tenant-admin", role="writer")
    return create_application(tenant_admin, name="Bot", spaces=[team.id])


@pytest.fixture
def customer(bot, tenant_admin):
    key = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id)
    return Api(key.secret, {"Daybook-User": "c1"})


def test_an_owner_cuts_an_application_off_at_once(owner, teammate, bot, customer):
    note = api(owner).post("/notes", {"space": "team", "title": "Plan", "body": "The zeppelin leaves at noon."}).json()

    def reads():
        found = [customer.post(path, {"query": "zeppelin"}).text for path in ("/search", "/recall")]
        return [customer.get(f"/notes/{note['id']}").status_code == 200, *("noon" in text for text in found)]

    assert reads() == [True] * 3
    assert api(teammate).get(LIST).json()["results"] == [{"id": str(bot.id), "name": "Bot"}]
    assert api(owner).delete(f"{LIST}/{bot.id}").status_code == 204
    assert reads() == [False] * 3
    assert api(owner).get(LIST).json()["results"] == []
    (event,) = api(owner).get("/audit?action=space.close_to_application").json()["results"]
    assert (event["user"], event["details"]) == (str(owner.user.id), {"application": str(bot.id)})
    assert api(owner).delete(f"{LIST}/{bot.id}").status_code == 404


def test_only_those_who_manage_the_space_cut_off(owner, teammate, outsider, tenant_admin, bot, customer):
    clients = [api(teammate), agent(owner), customer, api(outsider), api(tenant_admin)]
    assert customer.get(LIST).json()["results"] == []
    assert api(outsider).get(LIST).status_code == 404
    assert [client.delete(f"{LIST}/{bot.id}").status_code for client in clients] == [403, 403, 403, 404, 204]


def test_only_an_owner_lets_it_back_in(owner, tenant_admin, bot, customer):
    admin, back = api(tenant_admin), {"application": str(bot.id)}
    api(owner).delete(f"{LIST}/{bot.id}")
    assert admin.patch(f"/applications/{bot.id}", {"spaces": ["team"]}).status_code == 403
    assert admin.post(LIST, back).status_code == 403
    assert customer.get("/spaces/team").status_code == 404
    assert [found["name"] for found in api(owner).get(f"{LIST}?cut_off=true").json()["results"]] == ["Bot"]
    assert api(owner).post(LIST, back).status_code == 201
    assert customer.get("/spaces/team").status_code == 200

    # What an admin unlists, an admin may list again, and no owner may add what was never cut off.
    admin.patch(f"/applications/{bot.id}", {"spaces": []})
    assert api(owner).post(LIST, back).status_code == 404
    assert admin.patch(f"/applications/{bot.id}", {"spaces": ["team"]}).status_code == 200
    assert len(api(owner).get("/audit?action=space.close_to_application").json()["results"]) == 2


def test_the_spaces_page_cuts_off_and_lets_back_in(owner, teammate, team, bot, customer):
    browser, address = pages(owner), f"/admin/memory/space/{team.id}/"
    assert "Cut off" in browser.get(address).text
    assert "Cut off" not in pages(teammate).get(address).text
    page = browser.post(f"{address}applications/", {"application": bot.id, "cut_off": ""}, follow=True)
    assert (customer.get("/spaces/team").status_code, "Let back in" in page.text) == (404, True)
    browser.post(f"{address}applications/", {"application": bot.id, "readmit": ""})
    assert customer.get("/spaces/team").status_code == 200
