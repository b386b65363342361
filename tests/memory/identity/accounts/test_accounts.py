import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from memory.identity.models import User
from memory.jobs.runner import run_to_end
from tests.fixtures.people import PASSWORD, Api, agent, api, pages
from tests.support.waiting import wait_until

NEWCOMER = {"username": "kai", "password": PASSWORD, "timezone": "Asia/Tokyo"}


@pytest.fixture
def link(tenant_admin):
    return api(tenant_admin).post("/invitations", {"invitee": "Kai"}).json()["path"]


def test_an_invitation_works_once_and_survives_a_mistake(link):
    browser = Client()
    assert "too common" in browser.post(link, {**NEWCOMER, "password": "password"}).text
    assert browser.post(link, NEWCOMER, follow=True).redirect_chain == [("/admin/", 302)]
    assert not User.objects.get(username="kai", tenant__slug="acme").is_tenant_admin
    assert Client().post(link, {**NEWCOMER, "username": "again"}).status_code == 404


def test_an_invitation_ends_with_time_withdrawal_or_its_inviters_rights(link, tenant_admin, outsider):
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert Client().get(link).status_code == 404
    (invitation,) = api(tenant_admin).get("/invitations").json()["results"]
    assert api(outsider).delete(f"/invitations/{invitation['id']}").status_code == 404
    User.objects.update(is_tenant_admin=False)
    assert Client().get(link).status_code == 404
    User.objects.update(is_tenant_admin=True)
    api(tenant_admin).delete(f"/invitations/{invitation['id']}")
    assert Client().get(link).status_code == 404


def test_a_reset_link_works_once(owner, tenant_admin, superuser):
    assert api(tenant_admin).post(f"/users/{superuser.user.id}/reset-link").status_code == 403
    link = pages(tenant_admin).post(f"/admin/memory/user/{owner.user.id}/reset-link/").context["link"]
    assert Client().post(link, {"password": "a quite new phrase"}).status_code == 302
    assert Client().get(link).status_code == 404
    assert Api().post("/auth/token", {"username": "owner", "password": "a quite new phrase"}).status_code == 200


def test_a_link_is_mailed_without_telling_who_exists(owner, settings, mailoutbox):
    assert "Ask a tenant admin" in Client().get("/reset").text
    settings.DAYBOOK_EMAIL_URL, settings.DAYBOOK_PUBLIC_URL = "smtp://localhost", "https://daybook.example"
    api(owner).patch("/me", {"email": "owner@example.com"})
    for username in ["nobody", *["owner"] * 4]:
        assert "on its way" in Client().post("/reset", {"username": username}).text
    assert len(wait_until(lambda: mailoutbox[2:])) == 1
    assert Client().get(re.search(r"https://daybook\.example(\S+)", mailoutbox[0].body)[1]).status_code == 200


def test_offboarding_ends_access_and_hands_spaces_over(owner, teammate, team, tenant_admin):
    key, admin, address = agent(owner), api(tenant_admin), f"/users/{owner.user.id}"
    assert list(admin.post(f"{address}/offboard").json()["details"]) == ["successor"]
    assert key.get("/me").status_code == 200
    pages(tenant_admin).post(
        f"/admin/memory/user/{owner.user.id}/offboard/", {"successor": "teammate", "erase_after_days": 30}
    )
    assert admin.get("/spaces/team/members").json()["results"] == [{"username": "teammate", "role": "owner"}]
    assert User.objects.get(id=owner.user.id).erase_at > timezone.now() + timedelta(days=29)
    admin.patch(address, {"is_active": True})
    assert key.get("/me").status_code == 401
    assert User.objects.get(id=owner.user.id).erase_at is None


def test_a_leaver_is_erased_on_the_day_and_not_before(owner, tenant_admin):
    api(tenant_admin).post(f"/users/{owner.user.id}/offboard", {"erase_after_days": 30})
    assert not run_to_end("erase-leavers")
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        assert run_to_end("erase-leavers") == {"users": 1}
    assert list(User.objects.all()) == [tenant_admin.user]


def test_a_reset_lifts_that_persons_lockout_alone(owner, teammate, tenant_admin):
    for username in ["owner", "teammate"] * 5:
        Api().post("/auth/token", {"username": username, "password": "forgotten"})
    link = api(tenant_admin).post(f"/users/{owner.user.id}/reset-link").json()["path"]
    Client().post(link, {"password": "a quite new phrase"})
    Client().post(api(tenant_admin).post("/invitations", {"invitee": "Kai"}).json()["path"], NEWCOMER)
    assert Api().post("/auth/token", {"username": "owner", "password": "a quite new phrase"}).status_code == 200
    assert Api().post("/auth/token", {"username": "teammate", "password": PASSWORD}).status_code == 429


def test_someone_who_forgot_their_username_is_mailed_it(owner, settings, mailoutbox):
    settings.DAYBOOK_EMAIL_URL, settings.DAYBOOK_PUBLIC_URL = "smtp://localhost", "https://daybook.example"
    api(owner).patch("/me", {"email": "kai@example.com"})
    Client().post("/reset", {"username": "Kai@Example.com"})
    assert "password for owner" in wait_until(lambda: mailoutbox)[0].body


def test_a_link_to_pass_on_has_the_public_address(tenant_admin, settings):
    settings.DAYBOOK_PUBLIC_URL = "https://daybook.example"
    link = pages(tenant_admin).post("/admin/invitations/", {"invitee": "Kai"}).context["link"]
    assert link.startswith("https://daybook.example/join/")
