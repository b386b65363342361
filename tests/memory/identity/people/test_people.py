import io

import pytest
from django.core.management import call_command

from memory.core.errors import Conflict
from memory.identity.bootstrap import create_first_admin
from memory.identity.models import User
from tests.fixtures.people import PASSWORD, Api, agent, api, pages, person

NEW = {"username": "new@example.com", "password": PASSWORD}


def test_only_a_tenant_admin_in_person_adds_people(owner, tenant_admin):
    assert api(owner).post("/users", NEW).status_code == 403
    assert agent(tenant_admin).post("/users", NEW).status_code == 403
    assert api(tenant_admin).post("/users", NEW).json()["tenant"] == "acme"
    assert api(tenant_admin).post("/users", NEW).status_code == 409


@pytest.mark.parametrize("change", [{"password": "password"}, {"timezone": "Mars/Base"}, {"email": "no"}])
def test_bad_details_name_their_field(tenant_admin, change):
    assert list(api(tenant_admin).post("/users", NEW | change).json()["details"]) == list(change)


def test_an_admin_reaches_neither_another_tenant_nor_a_superuser(owner, outsider, tenant_admin, superuser):
    change = {"password": "taken over at last"}
    assert api(outsider).patch(f"/users/{owner.user.id}", change).status_code == 404
    assert api(tenant_admin).patch(f"/users/{superuser.user.id}", change).status_code == 403


def test_the_last_admin_stays(tenant_admin):
    assert api(tenant_admin).patch(f"/users/{tenant_admin.user.id}", {"is_active": False}).status_code == 409
    assert User.objects.get(id=tenant_admin.user.id).is_active


def test_similar_names_are_separate_people(db):
    names = ["john_doe", "john-doe", "a:b", "a%3Ab", "a/b"]
    assert [api(person(name)).get("/me").json()["username"] for name in names] == names


def test_a_superuser_makes_a_tenant_with_its_admin(superuser, tenant_admin):
    tenant = {"slug": "new", "name": "New", "admin_username": "boss", "admin_password": PASSWORD}
    assert api(tenant_admin).post("/tenants", tenant).status_code == 403
    assert pages(superuser).post("/admin/memory/tenant/add/", tenant).status_code == 302
    assert User.objects.get(username="boss", tenant__slug="new").is_tenant_admin


def test_the_first_admin_is_made_once(db):
    credentials = create_first_admin()
    assert Api(credentials.key).get("/me").json()["username"] == "admin"
    assert User.objects.get().check_password(credentials.password)
    assert create_first_admin() is None


def test_the_command_adds_a_user_and_their_tenant(db, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("pass phrase \r\nagain\n"))
    arguments = ["user", "add", "kai", "--tenant", "new", "--timezone", "Asia/Tokyo", "--password-stdin"]
    call_command(*arguments)
    user = User.objects.get(username="kai", tenant__slug="new", timezone="Asia/Tokyo")
    assert user.check_password("pass phrase ")
    with pytest.raises(Conflict, match="taken"):
        call_command(*arguments)


def test_the_account_page_starts_from_what_is_stored(owner):
    User.objects.filter(id=owner.user.id).update(email="kai@example.com", timezone="Asia/Tokyo")
    page = pages(owner).get("/admin/account/").text
    assert 'value="kai@example.com"' in page
    assert '<option value="Asia/Tokyo" selected>' in page


def test_a_bad_first_admin_names_its_own_field(superuser):
    tenant = {"slug": "new", "name": "New", "admin_username": "a" * 151, "admin_password": PASSWORD}
    assert list(api(superuser).post("/tenants", tenant).json()["details"]) == ["admin_username"]


def test_an_admin_who_steps_down_lands_on_a_page_they_may_see(tenant_admin):
    person("successor", tenant_admin=True)
    form = {"timezone": "UTC", "is_active": "on"}
    assert pages(tenant_admin).post(f"/admin/memory/user/{tenant_admin.user.id}/", form, follow=True).status_code == 200
    assert not User.objects.get(id=tenant_admin.user.id).is_tenant_admin
