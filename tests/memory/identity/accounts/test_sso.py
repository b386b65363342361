from contextlib import contextmanager
from threading import Thread

import pytest
from django.test import Client

from memory.core import admission
from memory.identity.models import Identity, User
from tests.fixtures.people import person
from tests.memory.identity.accounts.provider import Handler, Provider, new_key


@pytest.fixture(scope="module")
def provider():
    with Provider() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def sign_on(db, provider, settings):
    settings.DAYBOOK_OIDC_ISSUER, settings.DAYBOOK_OIDC_TENANT = provider.url, "acme"
    settings.DAYBOOK_OIDC_CLIENT_ID, settings.DAYBOOK_OIDC_CLIENT_SECRET = "daybook", "secret"

    def sign_on(subject, email, verified=True, target="/admin/agenda/", other_browser=False, key=None, **claims):
        browser = Client()
        claims |= {"sub": subject, "email": email, "email_verified": verified}
        back = provider.grant(browser.get("/sso", {"next": target}).url, claims, key)
        return (Client() if other_browser else browser).get(back, follow=True)

    return sign_on


def test_a_verified_address_finds_its_user_who_is_then_known_by_subject(sign_on):
    kai = person("kai@example.com").user
    assert "single sign-on" in Client().get("/admin/login/").text
    assert sign_on("1", "kai@example.com", verified=False).status_code == 403
    assert sign_on("1", "kai@example.com", other_browser=True).status_code == 403
    first = sign_on("1", "Kai@example.com")
    assert (first.wsgi_request.user, first.redirect_chain[-1][0]) == (kai, "/admin/agenda/")
    renamed = sign_on("1", "renamed@example.com", target="https://elsewhere.example/")
    assert (renamed.wsgi_request.user, renamed.redirect_chain[-1][0]) == (kai, "/admin/")
    assert sign_on("2", "kai@example.com").status_code == 403
    User.objects.update(is_active=False)
    assert sign_on("1", "kai@example.com").status_code == 403


def test_a_new_provider_finds_those_whom_the_old_one_knew(sign_on):
    kai = person("kai@example.com").user
    Identity.objects.create(user=kai, issuer="https://former.example", subject="1")
    assert sign_on("7", "kai@example.com").wsgi_request.user == kai
    assert Identity.objects.get().subject == "7"


def test_strangers_get_an_account_only_when_that_is_on_and_never_another_tenants(sign_on, owner, settings):
    person("rival@example.com", tenant="rival")
    assert sign_on("3", "new@example.com").status_code == 403
    settings.DAYBOOK_OIDC_CREATE_USERS = True
    assert sign_on("3", "new@example.com").wsgi_request.user.tenant.slug == "acme"
    assert sign_on("4", "rival@example.com").status_code == 403


def test_a_token_that_is_forged_stale_or_for_someone_else_is_refused(sign_on):
    person("kai@example.com")
    for flaw in (
        {"key": new_key()},
        {"exp": 1},
        {"aud": "other"},
        {"nonce": "other"},
        {"iss": "https://other.example"},
    ):
        assert sign_on("1", "kai@example.com", **flaw).status_code == 403, flaw


def test_a_request_stands_aside_while_it_waits_for_the_provider(sign_on, monkeypatch):
    aside, seen, answer = [], [], Handler.answer

    @contextmanager
    def stand_aside():
        aside.append(True)
        yield
        aside.pop()

    monkeypatch.setattr(admission, "stand_aside", stand_aside)
    monkeypatch.setattr(Handler, "answer", lambda *sent: (seen.append(bool(aside)), answer(*sent)))
    kai = person("kai@example.com").user
    assert sign_on("1", "kai@example.com").wsgi_request.user == kai
    assert set(seen) == {True}
