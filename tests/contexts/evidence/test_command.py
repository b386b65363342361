import io
import json

import pytest

from daybook_client import DaybookError, cli
from daybook_client.commands.evidence_files import read_records
from memory.identity.keys import create_key
from tests.contexts.evidence.helpers import PROPOSAL, QUESTION, talk

DIARY = """It rained all day.

The customer who bought the large blue teapot in March came back and asked
for a refund.
The shelves were dusted.
"""


@pytest.fixture
def command(live_server, owner, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("DAYBOOK_URL", live_server.url)
    monkeypatch.setenv("DAYBOOK_KEY", create_key(owner, name="test", scope="read").secret)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "diary.txt").write_text(DIARY)
    (tmp_path / "other.txt").write_text("Tea is served.\n")
    return lambda *arguments: (cli.run("evidence", list(arguments)), *capsys.readouterr())


def test_it_works_like_grep_on_files(command, monkeypatch):
    status, out, _ = command("a refund", "diary.txt", "other.txt", "--task", "filter")
    assert (status, out.split()[0], len(out.splitlines())) == (0, "diary.txt:3-4", 3)
    assert command("a refund", "-l", "diary.txt", "other.txt")[:2] == (0, "diary.txt\n")
    assert command("a refund", "-lv", "other.txt")[:2] == (0, "other.txt\n")
    assert command("a refund", "-q", "diary.txt") == (0, "", "")
    assert command("a refund", "-q", "other.txt") == (1, "", "")
    assert command("a refund", "missing.txt")[:2] == (2, "")
    assert command("a refund", "diary.txt", "--max-input-bytes", "1")[:2] == (2, "")
    assert "candidates: 3\n" in command("a refund", "diary.txt", "--plan")[1]

    lines = "".join(json.dumps({"id": number, "text": "A refund.\x1b[2J"}) + "\n" for number in range(30))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    status, out, remarks = command("a refund", "--input", "jsonl", "-m", "1")
    assert (status, len(out.splitlines()), "\x1b" in out, "Stopped early" in remarks) == (0, 2, False, True)


def test_it_asks_the_server_and_tells_failure_from_no_match(command, owner, monkeypatch, request):
    talk(owner, ("proposal", "assistant", PROPOSAL), ("yes", "user", "Yes."), metadata={"live": True})
    status, out, _ = command(QUESTION, "--json", "--check", "night=It is done tonight", "--metadata", "live=true")
    [best, *_] = json.loads(out)["hits"]
    assert (status, best["source_id"], set(best["checks"])) == (0, "yes", {"confirmation", "reversal", "night"})
    assert command(QUESTION, "--metadata", "live=false")[0] == 1
    assert f"answers: proposal\n    | {PROPOSAL}" in command(QUESTION)[1]
    status, out, remarks = command("Did the user approve dropping the orders table?", "--threshold", "0")
    assert (status, bool(out), remarks.startswith("no_leads"), "No approval" in remarks) == (1, True, True, True)
    request.getfixturevalue("llm").default = 500
    status, _, remarks = command(QUESTION, "-q")
    assert (status, "HTTP 500" in remarks) == (2, True)
    monkeypatch.setenv("DAYBOOK_KEY", "wrong")
    assert command(QUESTION)[0] == 2


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "diary.txt"
    path.write_text(DIARY)
    clean = read_records([str(path)], form=None)
    path.write_text(DIARY, encoding="utf-8-sig", newline="\r\n")
    assert read_records([str(path)], form=None) == clean
    assert [record["lines"] for record in clean] == [[1, 1], [3, 4], [5, 5]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{"text": "a"}'.encode("utf-16"), "not UTF-8"),
        ('{"text": "é"}'.encode("cp1252"), "not UTF-8"),
        (b'{"text": "a"}\n\n{"text"', "line 3: not valid JSON"),
        (b'{"body": "a"}', 'line 1: must be an object with a string in "text"'),
    ],
)
def test_an_unreadable_file_names_its_cause(tmp_path, data, cause):
    (path := tmp_path / "records.jsonl").write_bytes(data)
    with pytest.raises(DaybookError, match=cause):
        read_records([str(path)], form=None)
