import base64
import hashlib
from urllib.parse import parse_qs, urlencode, urlsplit

import mcp
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import Client
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from memory.identity.models import AgentKey
from memory.identity.spaces.projects import create_project
from tests.fixtures.people import PASSWORD, Api, api, pages
from tests.support.mcp import call, rpc

RETURN_TO = "http://localhost:9/callback"
VERIFIER = "v" * 50


class Connector:
    def __init__(self, **metadata):
        registration = {
            "client_name": "<b>Helper</b>",
            "redirect_uris": [RETURN_TO],
            "token_endpoint_auth_method": "none",
        }
        self.id = Client().post("/oauth/register/", registration | metadata, "application/json").json()["client_id"]
        challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        self.request = {
            "client_id": self.id,
            "redirect_uri": RETURN_TO,
            "response_type": "code",
            "scope": "read write",
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "resource": "http://testserver/mcp",
        }
        self.address = f"/oauth/authorize/?{urlencode(self.request)}"

    def consent(self, actor, **answers):
        return pages(actor).post("/oauth/authorize/", {**self.request, "allow": "true", **answers})

    def connect(self, actor, **answers):
        code = parse_qs(urlsplit(self.consent(actor, **answers).url).query)["code"][0]
        return self.token("authorization_code", code=code, redirect_uri=RETURN_TO, code_verifier=VERIFIER).json()

    def token(self, grant_type, **fields):
        return Client().post("/oauth/token/", {"client_id": self.id, "grant_type": grant_type, **fields})


def test_a_token_has_only_the_rights_that_were_ticked(owner, team):
    create_project(owner, path="private")
    create_project(owner, space="team", path="shared")
    client = Api(Connector().connect(owner, spaces=team.id)["access_token"])
    assert [project["path"] for project in call(client, "list_projects")["structuredContent"]["results"]] == ["shared"]
    assert call(client, "write_note", space="team", body="x")["content"][0]["text"].startswith("forbidden")
    assert client.get("/me").status_code == 401, "It was issued for /mcp alone."


def test_the_page_offers_only_ones_own_spaces_and_shows_the_name_as_text(owner, team, outsider):
    connector = Connector()
    page = pages(outsider).get(connector.address).text
    assert "&lt;b&gt;Helper" in page
    assert str(team.id) not in page
    assert connector.consent(outsider, spaces=team.id).status_code == 200
    assert "Choose at least one space" in connector.consent(owner).text
    assert "error=access_denied" in connector.consent(owner, allow="").url
    assert not AgentKey.objects.exists()


def test_revoking_the_key_ends_the_connection(owner, team):
    connector = Connector()
    tokens = connector.connect(owner, spaces=team.id)
    tokens = connector.token("refresh_token", refresh_token=tokens["refresh_token"]).json()
    assert rpc(Api(tokens["access_token"]), "ping").status_code == 200
    api(owner).delete(f"/keys/{AgentKey.objects.get().id}")
    assert rpc(Api(tokens["access_token"]), "ping").status_code == 401
    assert connector.token("refresh_token", refresh_token=tokens["refresh_token"]).status_code == 400


def test_an_old_token_does_not_gain_a_new_consent(owner, team):
    connector = Connector()
    old = connector.connect(owner, spaces=team.id)
    connector.connect(owner, spaces=owner.user.personal_space_id, may_write="on")
    assert rpc(Api(old["access_token"]), "ping").status_code == 401


@pytest.mark.parametrize("grant", ["password", "client_credentials"])
def test_no_token_comes_without_consent(owner, grant):
    response = Connector(grant_types=[grant]).token(grant, username="owner", password=PASSWORD)
    assert response.status_code in (400, 401)


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_the_official_python_client_completes_the_flow(live_server, owner):
    create_project(owner, path="website")
    browser, answers = pages(owner), []

    def consent(address):
        host = {"Host": urlsplit(address).netloc}
        form = browser.get(address, headers=host).context["form"]
        fields = {field.name: field.value() for field in form.hidden_fields() if field.value()}
        reply = browser.post(
            urlsplit(address).path, {**fields, "allow": "true", "spaces": owner.user.personal_space_id}, headers=host
        )
        answers.append({name: values[0] for name, values in parse_qs(urlsplit(reply.url).query).items()})

    async def open_page(address):
        await sync_to_async(consent)(address)

    async def read_answer():
        return AuthorizationCodeResult(**answers[0])

    async def use():
        address, metadata = f"{live_server.url}/mcp", OAuthClientMetadata(client_name="Test", redirect_uris=[RETURN_TO])
        async with mcp.Client(
            address, auth=OAuthClientProvider(address, metadata, Storage(), open_page, read_answer)
        ) as client:
            return await client.call_tool("list_projects")

    assert async_to_sync(use)().structured_content["results"][0]["path"] == "website"


def test_a_code_never_goes_over_plain_http_to_another_host(owner, team):
    connector = Connector(redirect_uris=["http://elsewhere.example/callback"])
    assert connector.consent(owner, spaces=team.id, redirect_uri="http://elsewhere.example/callback").status_code == 400
    assert not AgentKey.objects.exists()
