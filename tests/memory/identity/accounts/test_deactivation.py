from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import default_token_generator
from django.test import Client

from memory.identity.models import User
from tests.config.mcp.test_oauth import RETURN_TO, VERIFIER, Connector
from tests.fixtures.people import PASSWORD, Api, agent, api, pages, person
from tests.support.upgrades import migrate_data


@pytest.fixture
def leaver(db):
    return person("leaver", tenant_admin=True)


def reset_link(maker, target):
    return api(maker).post(f"/users/{target.user.id}/reset-link").json()["path"]


def links_made_by(maker, target):
    return [api(maker).post("/invitations", {"invitee": "Kai"}).json()["path"], reset_link(maker, target)]


def working(links):
    return [Client().get(link).status_code == 200 for link in links]


def credentials(user, admin, colleague):
    """Issues one of each kind, and returns a function that names those that work."""
    browser, key = pages(user), agent(user)
    tokens = Api().post("/auth/token", {"username": user.user.name, "password": PASSWORD}).json()
    invitation, for_colleague = links_made_by(user, colleague)
    own_link = reset_link(admin, user)
    checks = {
        "session": lambda: browser.get("/admin/account/"),
        "key": lambda: key.get("/me"),
        "access": lambda: Api(tokens["access"]).get("/me"),
        "refresh": lambda: Api().post("/auth/token/refresh", {"refresh": tokens["refresh"]}),
        "invitation": lambda: Client().get(invitation),
        "link for a colleague": lambda: Client().get(for_colleague),
        "own link": lambda: Client().get(own_link),
    }
    return lambda: {name for name, check in checks.items() if check().status_code == 200}


WAYS = {
    "api": lambda admin, user: api(admin).patch(f"/users/{user.id}", {"is_active": False}),
    "page": lambda admin, user: pages(admin).post(
        f"/admin/memory/user/{user.id}/", {"timezone": "UTC", "is_tenant_admin": "on"}
    ),
    "offboarding": lambda admin, user: api(admin).post(f"/users/{user.id}/offboard"),
}


def reactivate(admin, user):
    assert not User.objects.get(id=user.user.id).is_active
    assert api(admin).patch(f"/users/{user.user.id}", {"is_active": True, "is_tenant_admin": True}).status_code == 200
    user.user.refresh_from_db()


@pytest.mark.parametrize("way", WAYS)
def test_reactivation_revives_nothing_and_new_credentials_work(way, leaver, tenant_admin, owner):
    old = credentials(leaver, tenant_admin, owner)
    assert len(old()) == 7
    WAYS[way](tenant_admin, leaver.user)
    reactivate(tenant_admin, leaver)
    assert old() == set()

    browser = Client()
    browser.post("/admin/login/", {"username": "leaver", "password": PASSWORD})
    assert browser.get("/admin/account/").status_code == 200
    tokens = Api().post("/auth/token", {"username": "leaver", "password": PASSWORD}).json()
    renewed = Api().post("/auth/token/refresh", {"refresh": tokens["refresh"]}).json()
    assert Api(renewed["access"]).get("/me").status_code == 200
    assert working([reset_link(tenant_admin, leaver), reset_link(tenant_admin, owner)]) == [True, True]


def test_deactivation_ends_connectors_and_codes_not_yet_redeemed(owner, tenant_admin):
    connected, waiting, space = Connector(), Connector(), owner.user.personal_space_id
    tokens = connected.connect(owner, spaces=space)
    code = parse_qs(urlsplit(waiting.consent(owner, spaces=space).url).query)["code"][0]
    WAYS["api"](tenant_admin, owner.user)
    reactivate(tenant_admin, owner)
    assert Api(tokens["access_token"]).post("http://testserver/mcp", {}).status_code == 401
    assert connected.token("refresh_token", refresh_token=tokens["refresh_token"]).status_code == 400
    redeemed = waiting.token("authorization_code", code=code, redirect_uri=RETURN_TO, code_verifier=VERIFIER)
    assert redeemed.status_code == 400


def test_an_admins_links_end_with_the_role_and_their_login_does_not(leaver, tenant_admin, owner, teammate):
    links, others, client = links_made_by(leaver, owner), links_made_by(tenant_admin, teammate), api(leaver)
    for is_admin in (False, True):
        api(tenant_admin).patch(f"/users/{leaver.user.id}", {"is_tenant_admin": is_admin})
        assert working(links) == [False, False]
    assert working(others) == [True, True]
    assert client.get("/me").status_code == 200


def test_an_erased_admins_links_end(leaver, tenant_admin, owner):
    links = links_made_by(leaver, owner)
    assert api(leaver).post(f"/users/{leaver.user.id}/erase").status_code == 200
    assert working(links) == [False, False]


def test_other_changes_to_a_person_end_nothing(leaver, tenant_admin, owner):
    live = credentials(leaver, tenant_admin, owner)
    api(tenant_admin).patch(f"/users/{leaver.user.id}", {"is_active": True, "is_tenant_admin": True, "timezone": "UTC"})
    assert len(live()) == 7


def test_the_upgrade_ends_the_credentials_of_the_deactivated_alone(leaver, tenant_admin, owner, teammate):
    stayer = person("stayer", tenant_admin=True)
    old, live = credentials(leaver, tenant_admin, owner), credentials(stayer, tenant_admin, teammate)
    User.objects.filter(id=leaver.user.id).update(is_active=False)
    migrate_data("memory", "0006_ended_credentials")
    reactivate(tenant_admin, leaver)
    assert (old(), len(live())) == (set(), 7)


def test_sessions_and_links_signed_as_django_signs_them_still_hold(owner):
    browser = pages(owner)
    owner.user.refresh_from_db()
    released = AbstractBaseUser._get_session_auth_hash(owner.user)
    assert browser.session["_auth_user_hash"] == released
    assert working([f"/reset/{owner.user.id}/{default_token_generator.make_token(owner.user)}"]) == [True]
