import json
import stat
import tomllib
from pathlib import Path

import pytest

from daybook_client import Daybook, DaybookError, cli, repository, servers
from daybook_client.connecting import tools
from memory.identity.keys import create_key

URL, KEY = "http://memory.invalid", "dbk_saved"
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
THEIRS = {
    ".claude.json": json.dumps({"theme": "暗い", "mcpServers": {"other": {"command": "x"}}}),
    ".claude/settings.json": json.dumps({"model": "opus", "hooks": {"Stop": [THEIR_HOOK]}}),
    ".cursor/mcp.json": json.dumps({"mcpServers": {"other": {"url": "http://x.invalid"}}}),
    ".codex/config.toml": '# Mine\nmodel = "o3"  # fast\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nbell = true\n',
}
TOOLS = ["claude-code", "cursor", "codex"]


@pytest.fixture
def accepted(monkeypatch):
    """A saved key that the server would take, for tests that are about files."""
    servers.save(servers.Server(URL, KEY))
    monkeypatch.setattr(Daybook, "send", lambda self, call: {"username": "owner"})


def connect(*arguments):
    return cli.run("connect", list(arguments))


def put(home, name, content):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(home):
    return {str(path.relative_to(home)): path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_connecting_keeps_other_settings_is_idempotent_and_can_be_undone(home, accepted):
    for name, text in THEIRS.items():
        put(home, name, text)
    (home / ".cursor/mcp.json").chmod(0o640)
    assert [connect(tool) for tool in TOOLS] == [0, 0, 0]
    connected = snapshot(home)

    for name in (".claude.json", ".cursor/mcp.json"):
        assert list(json.loads(connected[name])["mcpServers"]) == ["other", "daybook"]
    hooks = json.loads(connected[".claude/settings.json"])["hooks"]
    assert set(hooks) == set(tools.HOOK_EVENTS) and hooks["Stop"][0] == THEIR_HOOK
    codex = connected[".codex/config.toml"].decode()
    assert "# fast" in codex and tomllib.loads(codex)["mcp_servers"]["daybook"]["args"][-1] == "mcp"
    assert [home / name for name, data in connected.items() if KEY.encode() in data] == [servers.keys_path()]
    assert stat.S_IMODE((home / ".cursor/mcp.json").stat().st_mode) == 0o640

    assert [connect(tool) for tool in TOOLS] == [0, 0, 0]
    assert snapshot(home) == connected

    for tool in TOOLS:
        assert servers.keys_path().exists()
        assert connect(tool, "--undo") == 0
    left = snapshot(home)
    assert left.keys() == THEIRS.keys()
    for name, text in THEIRS.items():
        assert json.loads(left[name]) == json.loads(text) if name.endswith("json") else left[name].decode() == text


@pytest.mark.parametrize("tool", TOOLS)
def test_undoing_in_a_new_home_leaves_no_file(home, accepted, tool):
    assert (connect(tool), connect(tool, "--undo"), connect(tool, "--undo")) == (0, 0, 0)
    assert snapshot(home) == {}


@pytest.mark.parametrize(
    "text",
    [
        'model = "o3"',
        '\ufeffmodel = "o3"\r\n\r\n[tui]\r\nbell = true\r\n',
        'mcp_servers = { other = { command = "x" } }\nmodel = "o3"\n',
        'mcp_servers.other.command = "x"\nmodel = "o3"\n',
        '[mcp_servers.a]\ncommand = "x"\n[tui]\nbell = true\n[mcp_servers.b]\ncommand = "y"\n',
    ],
)
def test_toml_however_it_is_laid_out(home, accepted, text):
    put(home, ".codex/config.toml", text)
    theirs = tomllib.loads(text.removeprefix("\ufeff"))
    ours = {"daybook": tools.known()["codex"].server}
    assert connect("codex") == 0
    merged = tomllib.loads((home / ".codex/config.toml").read_text())
    assert merged == theirs | {"mcp_servers": theirs.get("mcp_servers", {}) | ours}
    assert connect("codex", "--undo") == 0
    assert tomllib.loads((home / ".codex/config.toml").read_text()) == theirs


@pytest.mark.parametrize(
    ("tool", "name", "content", "cause"),
    [
        ("claude-code", ".claude/settings.json", '{"model": "opus",\n', "line 2"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "`Stop` must be a list"),
        ("cursor", ".cursor/mcp.json", "[]", "must hold an object"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "UTF-8"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"daybook": {"url": "x"}}}', "another MCP server"),
        ("codex", ".codex/config.toml", "model = \n", "valid TOML"),
        ("codex", "shop/.daybook.toml", "recrod = false\n", "`recrod` is none of"),
    ],
)
def test_a_broken_file_is_named_and_nothing_changes(home, accepted, capsys, tool, name, content, cause):
    put(home, name, content)
    before = snapshot(home)
    assert connect(tool) == cli.FAILED
    message = capsys.readouterr().err
    assert name in message and cause in message
    assert snapshot(home) == before


def test_linked_settings_stay_linked_and_a_moved_interpreter_is_followed(home, accepted, monkeypatch):
    put(home, "dotfiles/settings.json", "\ufeff{}\r\n")
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(home / "dotfiles/settings.json")
    connect("claude-code")
    monkeypatch.setattr("sys.executable", "/new place/python")
    connect("claude-code")
    (group,) = json.loads((home / "dotfiles/settings.json").read_text())["hooks"]["Stop"]
    assert group["hooks"][0]["command"].startswith("'/new place/python' ")


def test_skills_are_installed_for_claude_code(home, accepted, monkeypatch):
    put(home, "shipped/daybook-test/SKILL.md", "Find the words.")
    monkeypatch.setattr(tools, "SKILLS", home / "shipped")
    connect("claude-code")
    assert (home / ".claude/skills/daybook-test/SKILL.md").read_text() == "Find the words."
    connect("claude-code", "--undo")
    assert not (home / ".claude/skills/daybook-test").exists()


def test_a_repository_cannot_send_a_key_to_its_own_server(home, accepted, monkeypatch, capsys):
    put(home, "shop/.daybook.toml", 'url = "http://elsewhere.invalid"\nproject = "team/shop"\n')
    with pytest.raises(DaybookError, match=r"no agent key for http://elsewhere\.invalid"):
        Daybook()
    monkeypatch.setenv("DAYBOOK_KEY", "dbk_from_the_environment")
    assert Daybook().url == URL
    assert servers.project_on(servers.choose(), repository.find(Path.cwd())) is None
    assert connect("cursor") == cli.FAILED
    assert "--url" in capsys.readouterr().err


def test_a_repository_chooses_among_saved_servers(home):
    servers.save(servers.Server("http://work.invalid", "dbk_work"))
    servers.save(servers.Server(URL, KEY))
    put(home, "shop/.daybook.toml", '\ufeffurl = "http://work.invalid/"\r\n')
    assert (servers.choose().key, servers.choose(directory=home).key) == ("dbk_work", KEY)


def test_connecting_checks_the_key_and_the_project(home, live_server, owner, team, monkeypatch, capsys):
    (home / "shop/src").mkdir()
    monkeypatch.chdir(home / "shop/src")
    command = ["cursor", "--url", live_server.url, "--project", "team/shop"]
    monkeypatch.setenv("DAYBOOK_KEY", "dbk_wrong")
    assert connect(*command) == cli.FAILED
    monkeypatch.setenv("DAYBOOK_KEY", create_key(owner, name="laptop", scope="write").secret)
    assert connect(*command) == cli.FAILED
    messages = capsys.readouterr().err
    assert "key is wrong" in messages and "no project team/shop" in messages
    assert snapshot(home) == {}

    assert (connect(*command, "--create"), connect(*command)) == (0, 0)
    assert tomllib.loads((home / "shop/.daybook.toml").read_text()) == {"url": live_server.url, "project": "team/shop"}
    assert stat.S_IMODE(servers.keys_path().stat().st_mode) == 0o600
    monkeypatch.delenv("DAYBOOK_KEY")
    with Daybook() as daybook:
        assert [project["path"] for project in daybook.projects()] == ["shop"]
