import html
import json
import re
import zipfile
from pathlib import Path

import httpx
import pytest
from django.core.management import CommandError
from markdown_it import MarkdownIt

from daybook_client import repository
from memory.identity.keys import create_key
from memory.identity.models import AgentKey
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import create_space
from tests.docs import exceptions
from tests.docs.checks import ROOT
from tests.docs.running import run
from tests.fixtures.conversations import say
from tests.fixtures.people import pages, person
from tests.support.mcp import HEADERS

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*.md"))]


def blocks(page):
    return [token for token in MarkdownIt().parse((ROOT / page).read_text()) if token.type == "fence"]


@pytest.fixture
def reader(home, live_server, transactional_db, monkeypatch):
    """Someone who has what the docs take for granted."""
    alice = person("alice", tenant_admin=True)
    for slug in ("tea-shop", "team"):
        create_project(alice, space=create_space(alice, name=slug, slug=slug).id, path="checkout")
    say(alice, "We decided to keep guest checkout.", "Guest checkout stays.")
    with zipfile.ZipFile("export.zip", "w") as export:
        export.writestr("Kettle.md", "Descale it monthly.")
    monkeypatch.setenv("DAYBOOK_URL", live_server.url)
    monkeypatch.setenv("DAYBOOK_KEY", create_key(alice, name="docs", scope="write").secret)
    return alice


def test_every_block_of_the_docs(reader, live_server, subtests):
    excused = set()
    for page in PAGES:
        names = {"__name__": "__main__"}
        for block in blocks(page):
            with subtests.test(f"{page}:{block.map[0] + 1}"):
                if found := {key for key in exceptions.BLOCKS if key[0] == page and key[1] in block.content}:
                    excused |= found
                    compile(block.content if block.info == "python" else "", page, "exec")
                else:
                    run(block.info, block.content, url=live_server.url, names=names)
    assert excused == exceptions.BLOCKS.keys()


def test_every_snippet_of_the_connect_page(reader, home, live_server, settings, monkeypatch):
    monkeypatch.delenv("DAYBOOK_URL")
    monkeypatch.delenv("DAYBOOK_KEY")
    settings.DAYBOOK_PUBLIC_URL = live_server.url
    project = "team/" + create_project(reader, space="team", path="""Mei's "お茶" $HOME""").path
    page = pages(reader).post("/admin/connect/", {"name": "pasted", "scope": "write", "project": project}).text
    key = AgentKey.objects.filter(name="pasted")
    ways = re.findall(r'data-way="(.*?)"(.*?)</ol>', page, re.DOTALL)
    assert [slug for slug, _steps in ways] == ["claude-code", "cursor", "codex", "mcp", "curl", "python"]
    for slug, steps in ways:
        key.update(last_used_at=None)
        for language, code in re.findall(r'data-language="(.*?)">(.*?)</pre>', steps, re.DOTALL):
            if language == "json":
                server = json.loads(html.unescape(code))["mcpServers"]["daybook"]
                listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
                reply = httpx.post(server["url"], json=listing, headers=HEADERS | server["headers"], timeout=60)
                assert reply.json()["result"]["tools"]
            else:
                run(language, html.unescape(code), url=live_server.url, names={})
        assert key.get().last_used_at, slug
    assert repository.find(Path.cwd()).project == project


def test_a_wrong_snippet_fails(home, live_server):
    for language, code in [
        ("sh", "daybook serve --prot 9000"),
        ("sh", "daybook srve"),
        ("sh", "make rum"),
        ("sh", "pip install daybook-client"),
        ("sh", "python -m benchmarks.dates --no-such-option"),
        ("sh", "unheard-of-program"),
        ("sh", "curl http://127.0.0.1:8000/api/v1/me"),
        ("python", "assert 1 + 1 == 3"),
        ("ruby", "puts 1"),
    ]:
        with pytest.raises((AssertionError, CommandError)):
            run(language, code, url=live_server.url, names={})
