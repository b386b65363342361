import html
import re
from uuid import uuid4

import pytest

from memory.identity.models import Space, User
from tests.fixtures.people import PASSWORD, agent, api, pages, person


def test_a_new_space_is_owned_by_its_maker_and_gets_a_free_slug(owner, teammate):
    first, second = (api(actor).post("/spaces", {"name": "产品 Team"}).json() for actor in (owner, teammate))
    assert (first["slug"], first["kind"], first["role"], first["retention_days"]) == (
        "产品-team",
        "shared",
        "owner",
        30,
    )
    assert second["slug"].startswith("产品-team-")
    assert api(teammate).post("/spaces", {"name": "x", "slug": first["slug"]}).status_code == 409


@pytest.mark.parametrize("slug", ["personal", "a/b", "0" * 32, "x" * 65])
def test_a_slug_that_would_be_ambiguous_is_refused(owner, slug):
    assert "slug" in api(owner).post("/spaces", {"name": "x", "slug": slug}).json()["details"]


def test_hidden_and_missing_spaces_look_the_same(team, outsider):
    hidden, missing = api(outsider).get(f"/spaces/{team.id}"), api(outsider).get(f"/spaces/{uuid4()}")
    assert (hidden.status_code, hidden.json()) == (404, missing.json())


def test_a_personal_space_is_never_shared_or_deleted(owner, teammate):
    client = api(owner)
    assert client.post("/spaces/personal/members", {"username": "teammate", "role": "reader"}).status_code == 403
    assert client.delete("/spaces/personal").status_code == 403
    assert client.patch("/spaces/personal", {"retention_days": None}).json()["retention_days"] is None


def test_members_are_managed_by_owners_in_person(owner, teammate, team, outsider):
    person("a/b%c")
    member = {"username": "a/b%c", "role": "reader"}
    assert api(teammate).post("/spaces/team/members", member).status_code == 403
    assert agent(owner).post("/spaces/team/members", member).status_code == 403
    assert api(owner).post("/spaces/team/members", {**member, "username": "outsider"}).status_code == 404
    assert api(owner).post("/spaces/team/members", member).json() == member
    assert api(owner).patch("/spaces/team/members/a%2Fb%25c", {"role": "writer"}).json()["role"] == "writer"


def test_a_space_keeps_an_owner(owner, team):
    assert api(owner).patch("/spaces/team/members/owner", {"role": "reader"}).status_code == 409
    assert api(owner).delete("/spaces/team/members/owner").status_code == 409
    assert api(owner).get("/spaces/team").json()["role"] == "owner"


def test_a_deactivated_owner_is_not_enough(owner, teammate, team):
    api(owner).patch("/spaces/team/members/teammate", {"role": "owner"})
    User.objects.filter(username="teammate").update(is_active=False)
    assert api(owner).delete("/spaces/team/members/owner").status_code == 409
    assert api(owner).delete("/spaces/team/members/teammate").status_code == 204


def test_leaving_takes_effect_on_the_next_request(teammate, team):
    client = api(teammate)
    assert client.delete("/spaces/team/members/teammate").status_code == 204
    assert client.get("/spaces/team").status_code == 404


def test_a_tenant_admin_reads_only_after_joining_and_owners_see_that(owner, team, tenant_admin):
    api(owner).post("/projects", {"space": "team", "path": "site"})
    admin = api(tenant_admin)
    assert admin.get("/spaces/team").json()["role"] is None
    assert admin.get("/projects?space=team").status_code == 404
    assert admin.get(f"/spaces/{owner.user.personal_space_id}").status_code == 404
    admin.post("/spaces/team/members", {"username": "tenant-admin", "role": "reader"})
    assert len(admin.get("/projects?space=team").json()["results"]) == 1
    assert admin.post("/projects", {"space": "team", "path": "other"}).status_code == 403
    assert api(owner).get("/audit").json()["results"][0]["action"] == "member.add_self"
    assert "Member: added themself (role: Reader)" in pages(owner).get("/admin/memory/auditevent/").text


@pytest.mark.parametrize("path", ["../x", "a//b", "/", "a\\b", "a\nb"])
def test_a_project_is_a_folder_inside_its_space(owner, path):
    assert "path" in api(owner).post("/projects", {"path": path}).json()["details"]


def test_a_tenant_admin_sets_a_team_up_in_the_admin(tenant_admin):
    browser = pages(tenant_admin)
    browser.post("/admin/memory/user/add/", {"username": "kai", "password": PASSWORD, "timezone": "UTC"})
    address = browser.post("/admin/memory/space/add/", {"name": "Sales"}).url
    browser.post(address, {"username": "kai", "role": "reader"})
    browser.post(f"{address}members/", {"username": "kai", "role": "owner"})
    browser.post(
        f"{address}settings/",
        {"name": "Sales", "glossary": "营收＝销售额，revenue\r\n\r\nchurn", "learn_kinds": "fact"},
    )
    space = Space.objects.get(slug="sales")
    assert space.memberships.get(user__username="kai").role == "owner"
    assert space.glossary == {"营收": ["销售额", "revenue"], "churn": []}
    assert (space.retention_days, space.learn_kinds) == (None, ["fact"])
    assert "exists" in browser.post("/admin/memory/space/add/", {"name": "Again", "slug": "sales"}).text


def test_saving_the_settings_keeps_glossary_words_that_hold_separators(owner, team):
    glossary = {"ACME": ["Acme, Inc."], "E=mc2": []}
    api(owner).patch("/spaces/team", {"glossary": glossary})
    address = f"/admin/memory/space/{team.id}/settings/"
    shown = pages(owner).get(address).context["form"]["glossary"].value()
    pages(owner).post(address, {"name": "Team", "glossary": f"{shown}\ntea = cha".replace("\n", "\r\n")})
    assert Space.objects.get(id=team.id).glossary == {**glossary, "tea": ["cha"]}


def test_a_project_leads_to_its_own_notes(owner):
    project = api(owner).post("/projects", {"path": "site"}).json()
    for path in ("site/Inside.md", "site-old/Beside.md"):
        api(owner).post("/notes", {"path": path, "body": "Text."})
    page = pages(owner).get(f"/admin/memory/project/{project['id']}/").text
    link = html.unescape(re.search(r'href="(/admin/memory/note/\?[^"]+)"', page)[1])
    assert [note.title for note in pages(owner).get(link).context["cl"].result_list] == ["Inside"]
