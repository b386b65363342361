import pytest
from django.urls import reverse

from config.admin.sidebar import INSPECTABLE
from memory.core.errors import Forbidden, NotFound
from memory.identity import access
from memory.identity.applications.users import inspect_user
from memory.identity.models import AuditEvent, Project, User
from tests.fixtures.people import Api, agent, api, pages


@pytest.fixture
def bot(tenant_admin):
    admin = api(tenant_admin)
    admin.post("/spaces", {"name": "Manual"})
    application = admin.post("/applications", {"name": "Bot", "spaces": ["manual"], "retention_days": 7}).json()
    key = admin.post("/keys", {"name": "bot", "scope": "delegate", "application": application["id"]}).json()["key"]
    return {"path": f"/applications/{application['id']}", "key": key}


def as_user(bot, external_id, **headers):
    return Api(bot["key"], {"Daybook-User": external_id.encode().decode("latin-1"), **headers})


def test_each_external_id_is_its_own_user_and_never_one_who_logs_in(bot, owner):
    names = ["owner", "john_doe", "john-doe", "a:b", "a%3Ab", "a/b", "小林"]
    found = [as_user(bot, name).get("/me").json() for name in names]
    assert [me["username"] for me in found] == names
    assert len({me["personal_space"] for me in found} | {str(owner.user.personal_space_id)}) == len(names) + 1
    assert as_user(bot, "小林").get("/me").json() == found[-1]


def test_a_delegate_key_needs_a_user_unless_anonymous_use_is_on(bot, tenant_admin):
    assert list(Api(bot["key"]).get("/me").json()["details"]) == ["Daybook-User"]
    api(tenant_admin).patch(bot["path"], {"allow_anonymous": True})
    assert Api(bot["key"]).get("/me").json()["username"] == "default"


def test_a_user_header_that_arrives_empty_is_never_taken_for_no_user(bot, tenant_admin, owner):
    api(tenant_admin).patch(bot["path"], {"allow_anonymous": True})
    for client in (as_user(bot, ""), as_user(bot, "UTF-8''"), agent(owner, headers={"Daybook-User": ""})):
        assert list(client.get("/me").json()["details"]) == ["Daybook-User"]


def test_an_id_beyond_ascii_is_sent_encoded(bot):
    assert as_user(bot, "UTF-8''%E5%B0%8F%E6%9E%97").get("/me").json()["username"] == "小林"
    assert as_user(bot, "%E5%B0%8F").get("/me").json()["username"] == "%E5%B0%8F"
    assert [as_user(bot, f"utf-8''{bad}").get("/me").status_code for bad in ("%FF", "%00")] == [400, 400]


def test_another_key_may_not_name_a_user(owner):
    assert agent(owner, headers={"Daybook-User": "kai"}).get("/me").status_code == 400


def test_a_managed_user_inherits_settings_and_only_reads_listed_spaces(bot):
    client = as_user(bot, "kai", **{"Daybook-Timezone": "Asia/Tokyo"})
    spaces = client.get("/spaces").json()["results"]
    assert [(space["slug"], space["role"]) for space in spaces] == [("personal", "owner"), ("manual", "reader")]
    assert spaces[0]["retention_days"] == 7
    assert client.post("/projects", {"space": "manual", "path": "x"}).status_code == 403
    assert client.get("/spaces/manual/members").json()["results"] == []
    assert as_user(bot, "kai").get("/me").json()["timezone"] == "Asia/Tokyo"


def test_an_admin_cannot_list_a_space_that_they_do_not_read(bot, team, tenant_admin):
    assert api(tenant_admin).patch(bot["path"], {"spaces": ["team"]}).status_code == 404


def test_looking_up_never_creates_and_an_erased_id_starts_empty(bot):
    application = Api(bot["key"])
    assert application.get(f"{bot['path']}/users/kai").status_code == 404
    as_user(bot, "kai").post("/projects", {"path": "mine"})
    assert application.get(f"{bot['path']}/users/kai").json()["external_id"] == "kai"
    assert application.delete(f"{bot['path']}/users/kai").status_code < 300
    assert as_user(bot, "kai").get("/projects").json()["results"] == []


def test_an_application_outlives_its_maker(bot, tenant_admin):
    User.objects.filter(id=tenant_admin.user.id).delete()
    assert as_user(bot, "kai").get("/me").status_code == 200


def test_only_a_named_inspector_looks_and_each_look_is_audited(bot, tenant_admin, owner):
    user_id = as_user(bot, "kai").get("/me").json()["id"]
    as_user(bot, "kai").post("/projects", {"path": "mine"})
    api(tenant_admin).patch(bot["path"], {"inspectors": ["owner"]})
    with pytest.raises(NotFound):
        inspect_user(tenant_admin, user_id=user_id)
    look = inspect_user(owner, user_id=user_id)
    assert [space.slug for space in access.readable_spaces(look)] == ["personal"]
    with pytest.raises(Forbidden):
        access.get_writable(look, Project, access.readable(look, Project).get().id)
    assert api(tenant_admin).get("/audit").json()["results"][0]["action"] == "user.inspect"


def test_the_admin_makes_an_application_and_its_key(tenant_admin):
    browser = pages(tenant_admin)
    address = browser.post("/admin/memory/application/add/", {"name": "Bot", "timezone": "Asia/Tokyo"}).url
    key = browser.post(f"{address}key/", {"name": "production"}).context["new"].secret
    assert as_user({"key": key}, "customer-7").get("/me").json()["timezone"] == "Asia/Tokyo"
    assert "customer-7" in browser.get(address).text


def test_an_inspector_reads_a_users_pages_and_changes_nothing(bot, tenant_admin, owner):
    note = as_user(bot, "kai").post("/notes", {"title": "Refund request", "body": "Order 7."}).json()
    user_id = as_user(bot, "kai").get("/me").json()["id"]
    api(tenant_admin).patch(bot["path"], {"inspectors": ["owner"]})
    assert pages(tenant_admin).post(f"/admin/inspect/{user_id}/").status_code == 404
    browser = pages(owner)
    browser.post(f"/admin/inspect/{user_id}/")
    assert [browser.get(reverse(name)).status_code for name in INSPECTABLE] == [200] * len(INSPECTABLE)
    assert "Refund request" in browser.get("/admin/memory/note/").text
    assert browser.post("/admin/profile/", {"section": "explicit", "text": "x"}).status_code == 403
    assert AuditEvent.objects.filter(action="user.inspect", user=owner.user).count() == len(INSPECTABLE) + 3
    look = {"Daybook-Inspect": user_id}
    assert api(owner).get(f"/notes/{note['id']}", headers=look).status_code == 200
    assert api(owner).post("/recall", {"query": "refund"}, headers=look).status_code == 403
    assert agent(owner).get("/notes", headers=look).status_code == 404
    api(tenant_admin).patch(bot["path"], {"inspectors": []})
    assert "Refund request" not in browser.get("/admin/memory/note/").text


def test_an_agent_cannot_accept_what_waits_for_review(bot, tenant_admin):
    api(tenant_admin).patch(bot["path"], {"hold_for_review": True})
    memory = as_user(bot, "kai").post("/memories", {"text": "I am owed a refund."}).json()
    assert (memory["status"], as_user(bot, "kai").post(f"/memories/{memory['id']}/accept").status_code) == (
        "pending",
        403,
    )


def test_an_inspectors_account_stays_their_own_and_the_log_names_whom_they_read(bot, tenant_admin, owner):
    user_id = as_user(bot, "customer-9").get("/me").json()["id"]
    api(tenant_admin).patch(bot["path"], {"inspectors": ["owner"]})
    browser = pages(owner)
    browser.post(f"/admin/inspect/{user_id}/")
    browser.post("/admin/account/", {"timezone": "Europe/Paris"})
    assert api(owner).get("/me").json()["timezone"] == "Europe/Paris"
    logged = pages(tenant_admin).get("/admin/memory/auditevent/").context["cl"].result_list
    named = {(event.action, event.person_name) for event in logged}
    assert {("application.add_inspector", "owner"), ("user.inspect", "customer-9")} <= named
