import asyncio
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from daybook_client.adapters.anthropic import AsyncDaybookMemoryTool, DaybookMemoryTool

NAMES = [
    "a",
    "a.md",
    "a.txt",
    "a.txt.md",
    "A.MD",
    "a.",
    "d",
    "d/a.md",
    "d/e/f",
    ".h/x",
    "50% 茶:\\",
    "e\u0301",
    "d/../é",
]
TEXTS = ["", "one\ntwo\none\n", "---\ntitle: x\n---\nbody", "---\n---\n", "\ufeffa\r\n\r\n b ", "茶\n\n", "aaa" * 400]


def random_command(rng, existing):
    fresh = f"/memories/{rng.choice(NAMES)}"
    path, text = rng.choice([fresh, *rng.choices(existing or [fresh], k=3)]), rng.choice(TEXTS)
    commands = [
        {"command": "create", "path": fresh, "file_text": text},
        {"command": "view", "path": path, "view_range": rng.choice([None, None, [2, -1], [0, 2], [3, 1]])},
        {"command": "view", "path": rng.choice(["/memories", "/memories/d/"])},
        {"command": "str_replace", "path": path, "old_str": rng.choice(["one", "b", "茶", "\n", ""]), "new_str": text},
        {"command": "insert", "path": path, "insert_line": rng.randrange(-1, 4), "insert_text": text},
        {"command": "rename", "old_path": path, "new_path": fresh},
        {"command": "delete", "path": path},
    ]
    return rng.choices(commands, [3, 3, 1, 3, 2, 2, 1])[0]


def outcome(call, command):
    try:
        reply = call(command)
    except ToolError as error:
        return "error", re.sub(r"file system error \(EINVAL\)", "a directory can't move into itself", str(error))
    if reply.startswith("Here're"):  # A directory's size is the file system's affair.
        reply = re.sub(r"^\S+(\t.*/|\t/memories)$", r"\1", reply, flags=re.M)
        reply = re.sub(r"\n[^\t\n]*\t", "\n\t", reply, count=1)
    return "ok", reply


def test_random_commands_match_the_file_system_tool(daybook, tmp_path):
    rng, theirs = random.Random(8), BetaLocalFilesystemMemoryTool(str(tmp_path))
    ours, ours_async, succeeded = DaybookMemoryTool(daybook), AsyncDaybookMemoryTool(daybook), set()
    calls = [ours.call, lambda command: asyncio.run(ours_async.call(command))]
    for step in range(200):
        for entry in sorted(theirs.memory_root.rglob("*"), reverse=True):
            if entry.is_dir() and not any(entry.iterdir()):
                entry.rmdir()
        existing = sorted(f"/{entry.relative_to(tmp_path)}" for entry in theirs.memory_root.rglob("*"))
        command = random_command(rng, existing)
        expected = outcome(theirs.call, command)
        assert outcome(calls[step % 2], command) == expected, command
        succeeded.add((command["command"], expected[0]))
    assert len(succeeded) == 12
    files = sorted(entry.read_bytes().decode() for entry in theirs.memory_root.rglob("*") if entry.is_file())
    assert sorted(note["body"] for note in daybook.notes()) == files
    assert asyncio.run(ours_async.clear_all_memory()) == theirs.clear_all_memory()
    assert daybook.notes() == []


def test_paths_never_leave_the_folder(daybook):
    outside = [daybook.write_note("Mine", path=path) for path in ("x.md", "claude-memory.md", "claude-memory2/x.md")]
    tool = DaybookMemoryTool(daybook)
    tool.call({"command": "create", "path": "/memories/%2e%2e/..\\x.md", "file_text": "Inside"})
    for path in ("/memories/../x.md", "/memories/a/../../x.md", "/memories2/x.md", "/x.md", "", "/memories/\0"):
        for command in (
            {"command": "view", "path": path},
            {"command": "create", "path": path, "file_text": ""},
            {"command": "delete", "path": path},
            {"command": "rename", "old_path": "/memories/%2e%2e", "new_path": path},
        ):
            with pytest.raises(ToolError):
                tool.call(command)
    tool.clear_all_memory()
    assert daybook.notes() == outside[::-1]


def test_parallel_edits_all_take_effect(daybook):
    tool, insert = DaybookMemoryTool(daybook), {"command": "insert", "path": "/memories/a.md", "insert_line": 0}
    tool.call({"command": "create", "path": "/memories/a.md", "file_text": ""})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: tool.call(insert | {"insert_text": text}), "abcd"))
    assert sorted(daybook.notes()[0]["body"].split()) == list("abcd")


def test_a_persons_note_is_a_file_and_refusals_reach_the_model(daybook):
    daybook.write_note("---\n---\nShip on Friday", path="claude-memory/Plan: 100%")
    tool = DaybookMemoryTool(daybook)
    tool.call({"command": "str_replace", "path": "/memories/Plan: 100%.md", "old_str": "Friday", "new_str": "Monday"})
    assert daybook.search("Monday")[0]["text"] == "Ship on Monday"
    with pytest.raises(ToolError, match="file_text"):
        tool.call({"command": "create", "path": "/memories/a"})
    with pytest.raises(ToolError, match=r"NUL|Null"):
        tool.call({"command": "create", "path": "/memories/a", "file_text": "\0"})
