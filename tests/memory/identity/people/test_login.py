from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from memory.identity.people.services import update_user
from tests.fixtures.people import PASSWORD, Api, agent, api, pages


def log_in(username="owner", password=PASSWORD):
    return Api().post("/auth/token", {"username": username, "password": password})


def test_a_login_gives_tokens_that_work_and_renew(owner):
    tokens = log_in().json()
    me = Api(tokens["access"]).get("/me").json()
    assert (me["username"], me["tenant"], me["personal_space"]) == ("owner", "acme", str(owner.user.personal_space_id))
    renewed = Api().post("/auth/token/refresh", {"refresh": tokens["refresh"]}).json()
    assert Api(renewed["access"]).get("/me").status_code == 200
    assert Api(tokens["refresh"]).get("/me").status_code == 401


def test_a_wrong_password_and_an_unknown_name_look_the_same(owner):
    wrong, unknown = log_in(password="nope"), log_in(username="nobody")
    assert wrong.status_code == 401
    assert wrong.json() == unknown.json()


@pytest.mark.parametrize("token", ["", "junk", "dbk_junk", "a.b.c", "é"])
def test_a_bad_token_is_401(db, token):
    response = Api(token).get("/me")
    assert (response.status_code, response.json()["code"]) == (401, "unauthenticated")


def test_wrong_passwords_lock_that_name_out_for_a_while(owner, teammate):
    for _ in range(5):
        log_in(password="nope")
    locked = log_in()
    assert (locked.status_code, locked.json()["code"], locked["Retry-After"]) == (429, "locked_out", "900")
    assert Client().post("/admin/login/", {"username": "owner", "password": PASSWORD}).status_code == 429
    assert log_in("teammate").status_code == 200
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert log_in().status_code == 200


def test_a_good_login_forgets_earlier_mistakes(owner):
    for _ in range(2):
        for _ in range(4):
            log_in(password="nope")
        assert log_in().status_code == 200


def test_deactivation_ends_tokens_keys_and_admin_logins(owner, tenant_admin):
    refresh, clients, browser = log_in().json()["refresh"], [api(owner), agent(owner)], pages(owner)
    update_user(tenant_admin, user_id=owner.user.id, is_active=False)
    assert [client.get("/me").status_code for client in clients] == [401, 401]
    assert Api().post("/auth/token/refresh", {"refresh": refresh}).status_code == 401
    assert browser.get("/admin/").status_code == 302


def test_a_new_password_ends_old_tokens(owner):
    client = api(owner)
    change = {"current_password": PASSWORD, "new_password": "a quite new phrase"}
    assert client.post("/me/password", {**change, "current_password": "nope"}).status_code == 400
    assert client.post("/me/password", change).status_code == 204
    assert client.get("/me").status_code == 401
    assert log_in(password="a quite new phrase").status_code == 200


def test_the_login_page_refuses_plainly_and_is_where_logging_out_leads(owner):
    assert "Wrong username or password." in Client().post("/admin/login/", {"username": "owner", "password": "x"}).text
    browser = pages(owner)
    assert browser.post("/admin/logout/").url == "/admin/login/"
    assert browser.get("/admin/").status_code == 302
