import io
import tarfile
from pathlib import Path

from playwright.sync_api import expect

from memory.identity.keys import create_key, revoke_key
from tests.fixtures.people import PASSWORD, Api, pages

CLIENT = Path(__file__).parents[3] / "client"


def test_the_home_page_points_a_newcomer_to_it_until_an_agent_has_called(owner, teammate):
    def is_pointed(actor):
        return "Connect your first agent" in pages(actor).get("/admin/").text

    new = create_key(owner, name="laptop", scope="read")
    assert is_pointed(owner)
    Api(new.secret).get("/me")
    revoke_key(owner, key_id=new.key.id)
    assert not is_pointed(owner) and is_pointed(teammate)


def test_only_its_owner_sees_a_keys_status_and_never_the_key(owner, teammate):
    new = create_key(owner, name="laptop", scope="read")
    shown = pages(owner).get(f"/admin/connect/{new.key.id}/").text
    assert "Waiting for the first call" in shown and new.secret not in shown
    assert pages(teammate).get(f"/admin/connect/{new.key.id}/").status_code == 404


def test_snippets_name_the_public_address_for_the_server_and_its_client(owner, settings):
    settings.DAYBOOK_PUBLIC_URL = "https://memory.example"
    reply = pages(owner).post("/admin/connect/", {"name": "laptop", "scope": "write"})
    assert "--url https://memory.example" in reply.text
    assert "uv tool install https://memory.example/daybook-client.tar.gz" in reply.text
    assert "no-store" in reply["Cache-Control"]


def test_anyone_may_download_the_whole_client(client):
    with tarfile.open(fileobj=io.BytesIO(client.get("/daybook-client.tar.gz").content)) as archive:
        offered = {member.name: archive.extractfile(member).read() for member in archive}
    sources = [CLIENT / "pyproject.toml", *(CLIENT / "daybook_client").rglob("*.*")]
    assert offered == {
        f"daybook-client/{path.relative_to(CLIENT)}": path.read_bytes()
        for path in sources
        if "__pycache__" not in path.parts
    }


def test_it_turns_green_on_the_first_call(owner, browser_page):
    page = browser_page
    page.goto("/admin/connect/")
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Make a key").click()
    page.locator("label", has_text="Codex").click()
    expect(page.get_by_text("daybook connect codex")).to_be_visible()
    expect(page.get_by_text("daybook connect claude-code")).to_be_hidden()
    expect(page.locator("#connect-status")).to_contain_text("Waiting")
    Api(page.locator("[data-language=key]").inner_text()).get("/me")
    expect(page.locator("#connect-status .db-success")).to_contain_text("Connected", timeout=30_000)
