import io
import json
import stat
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from contexts.receipts.models import Receipt
from daybook_client import Daybook, Unreachable, cli, servers
from daybook_client.hooks import claude_code, spool
from memory.conversations.models import Message, Round, Thread
from memory.identity.keys import create_key
from memory.identity.spaces.projects import create_project
from memory.notes.services import create_note


@pytest.fixture
def hook(monkeypatch, capsys):
    monkeypatch.setattr(claude_code, "WAIT_SECONDS", 60)

    def fire(name, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(Path.cwd()), **fields}
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        assert cli.run("hook", ["claude-code"]) == 0
        printed = capsys.readouterr()
        assert "hook failed" not in printed.err
        return json.loads(printed.out or "{}")

    return fire


def turn(hook, prompt, reply):
    hook("UserPromptSubmit", prompt=prompt)
    hook("Stop", last_assistant_message=reply)


def context(output):
    return output["hookSpecificOutput"]["additionalContext"]


def said():
    return list(Message.objects.order_by("sequence").values_list("role", "content"))


def test_a_session_from_start_to_end(hook, saved, owner, team):
    project = create_project(owner, space="team", path="shop")
    Path(".daybook.toml").write_text('project = "team/shop"')
    create_note(owner, space="team", path="shop/rules.md", body="Prices are in yen.", tags=["always-load"])
    create_note(owner, title="Kettle", body="Descale the copper kettle monthly.")

    assert "Prices are in yen." in context(hook("SessionStart", source="startup"))
    assert "monthly" in context(hook("UserPromptSubmit", prompt="When do I descale the copper kettle?"))
    hook("Stop", last_assistant_message="Monthly.")
    hook("Stop", last_assistant_message="Monthly.")
    hook("SessionEnd", reason="other")

    assert said() == [("user", "When do I descale the copper kettle?"), ("assistant", "Monthly.")]
    stored = Round.objects.get()
    assert stored.project == project
    assert stored.receipt_ids == list(Receipt.objects.order_by("created_at").values_list("id", flat=True))
    assert len(stored.receipt_ids) == 2
    assert Thread.objects.get(conversation="s1", stream__data_source="claude-code").ended_at


def test_context_fits_in_any_script_and_says_how_to_get_the_rest(hook, saved, owner):
    for words in ("responsibilities international ", "毎朝お茶を飲みます。", "🍵"):
        Path(".daybook.toml").write_text(f'project = "personal/{len(words)}"')
        create_project(owner, path=str(len(words)))
        for number in range(6):
            create_note(owner, path=f"{len(words)}/{number}.md", body=words * 150, tags=["always-load"])
        text = context(hook("SessionStart", source="startup"))
        assert len(text.encode("utf-16-le")) // 2 <= 10_000
        assert words * 100 in text and "start_session" in text


def test_a_session_is_told_what_changed_in_its_project_even_when_its_context_is_asked_for_twice(hook, saved, owner):
    Path(".daybook.toml").write_text('project = "personal/shop"')
    create_project(owner, path="shop")
    assert hook("SessionStart", source="startup") == {}
    for number in range(12):
        create_note(
            owner, path=f"shop/R&D {number}.md", body="responsibilities international " * 150, tags=["always-load"]
        )
    text = context(hook("SessionStart", source="startup"))
    assert "created: shop/R&amp;D 11.md\n" in text and "and 2 more" in text and len(text) <= 10_000
    assert Receipt.objects.count() > 2


def test_turns_made_in_an_outage_arrive_in_order_and_once(hook, saved, monkeypatch):
    send = Daybook.send

    def unreachable(self, call):
        raise Unreachable("No answer.", code="unreachable")

    def lose_the_reply(self, call):
        send(self, call)
        unreachable(self, call)

    for outage, word in ((unreachable, "one"), (lose_the_reply, "two"), (unreachable, "one"), (send, "four")):
        monkeypatch.setattr(Daybook, "send", outage)
        turn(hook, word, word.upper())
    assert [text for _role, text in said()] == ["one", "ONE", "two", "TWO", "one", "ONE", "four", "FOUR"]
    assert b"FOUR" not in spool.path().read_bytes()
    assert stat.S_IMODE(spool.path().stat().st_mode) == 0o600


def test_awkward_turns_hold_up_nothing(hook, saved, settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    Path(".daybook.toml").write_text('project = "team/gone"')
    assert "team/gone" in hook("SessionStart", source="startup")["systemMessage"]
    turn(hook, "too long " * 20, "Refused.")
    hook("UserPromptSubmit", prompt="inter\0rupted \ud83c")
    hook("UserPromptSubmit", prompt="Task finished.", source="system")
    hook("UserPromptSubmit", prompt="To a subagent.", agent_id="a1")
    hook("Stop", last_assistant_message="Done.")
    hook("UserPromptSubmit", prompt="Unanswered.")
    hook("SessionEnd", reason="other")
    expected = [("user", "interrupted ?"), ("system", "Task finished."), ("assistant", "Done.")]
    assert said() == [*expected, ("user", "Unanswered.")]


def spooled():
    return b"".join(file.read_bytes() for file in spool.path().parent.iterdir())


def test_a_refused_turn_leaves_no_text_and_the_person_is_told_once(hook, saved, settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    turn(hook, "my diagnosis " * 2000, "Refused.")
    assert b"diagnosis" not in spooled() and b"Refused." not in spooled()
    assert "refused 1 of your earlier turns (too_large)" in hook("SessionStart", source="startup")["systemMessage"]
    assert hook("SessionStart", source="startup") == {}


def test_refused_turns_that_the_release_kept_lose_their_text(hook, saved):
    with spool.opened("http://127.0.0.1:1") as waiting:
        waiting.add("/rounds", {"messages": [{"content": "my diagnosis " * 2000}]})
        waiting.database.execute("UPDATE requests SET refusal = 'diagnosis: not a role'")
    hook("SessionEnd", reason="other")
    assert b"diagnosis" not in spooled()


def test_turns_wait_a_week_for_a_key_that_works(hook, saved, time_machine):
    servers.save(servers.Server(saved.url, "dbk_revoked"))
    turn(hook, "stale", "STALE")
    hook("SessionEnd", reason="other")
    time_machine.move_to(datetime.now(UTC) + timedelta(days=8))
    turn(hook, "fresh", "FRESH")
    assert b"STALE" not in spooled()
    servers.save(saved)
    hook("SessionEnd", reason="other")
    assert said() == [("user", "fresh"), ("assistant", "FRESH")]


def test_the_agent_is_told_when_recall_went_by_keywords(hook, saved, owner, port, settings):
    settings.DAYBOOK_EMBEDDER_URL = f"http://127.0.0.1:{port.getsockname()[1]}/v1"
    create_note(owner, title="Kettle", body="Descale the copper kettle monthly.")
    assert "by keywords alone" in context(hook("UserPromptSubmit", prompt="Limescale removal?"))
    with Daybook() as daybook:
        hits = daybook.search("Limescale removal?")
    assert hits == [] and hits.degraded


def test_a_killed_session_is_ended_by_a_later_one(hook, saved):
    hook("UserPromptSubmit", prompt="Last words.")
    with spool.opened(saved.url) as waiting:
        waiting.database.execute("UPDATE sessions SET seen_at = datetime('now', '-2 days')")
    hook("SessionStart", session_id="s2", source="startup")
    assert said() == [("user", "Last words.")]


def test_nothing_is_recorded_where_it_is_off_or_with_a_read_key(hook, saved, owner):
    Path(".daybook.toml").write_text("record = false")
    turn(hook, "private", "yes")
    Path(".daybook.toml").unlink()
    servers.save(servers.Server(saved.url, create_key(owner, name="reader", scope="read").secret))
    turn(hook, "private", "yes")
    servers.save(saved)
    turn(hook, "public", "yes")
    assert said() == [("user", "public"), ("assistant", "yes")]


def test_a_server_that_is_down_or_hangs_stops_nothing(hook, down, port, monkeypatch):
    assert "isn't answering" in hook("SessionStart", source="startup")["systemMessage"]
    port.listen()
    monkeypatch.setattr(claude_code, "WAIT_SECONDS", 0.1)
    assert hook("UserPromptSubmit", prompt="Hello") == hook("Stop", last_assistant_message="Hi") == {}
    with spool.opened(down.url) as waiting:
        assert [message["content"] for message in waiting.oldest().body["messages"]] == ["Hello", "Hi"]


def test_the_installed_command_runs_whatever_the_repository_and_the_input_hold(home, saved, owner):
    create_note(owner, body="Be brief.", tags=["always-load"])
    Path("httpx.py").write_text("raise SystemExit(2)")
    cli.run("connect", ["claude-code"])
    (group,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"]

    def run(text):
        return subprocess.run(group["hooks"][0]["command"], shell=True, input=text, capture_output=True, check=True)

    failed = run(b"\xff my diagnosis")
    assert failed.stdout == b"" and b"hook failed" in failed.stderr and b"diagnosis" not in failed.stderr
    started = run(b'{"hook_event_name": "SessionStart", "session_id": "s1"}')
    assert "Be brief." in context(json.loads(started.stdout))
