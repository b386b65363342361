from datetime import UTC, date, datetime

import pytest

from memory.memories.services import create_memory
from memory.notes.services import create_note
from tests.fixtures.conversations import say
from tests.fixtures.people import api
from tests.support import mcp


def walk(client, path, between=lambda seen: None):
    """Every row of a list. `between` is called after the first page."""
    page = client.get(path).json()
    rows = page["results"]
    between(list(rows))
    while page["next"]:
        page = client.get(page["next"]).json()
        rows += page["results"]
    return rows


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("method", ["delete", "patch"])
@pytest.mark.parametrize("changed", range(6))
def test_a_write_between_pages_skips_and_repeats_no_note(owner, method, changed):
    notes = [create_note(owner, path=f"{number}.md", body="First.") for number in range(6)][::-1]
    client = api(owner)

    def write(seen):
        change = [{"body": "Second."}] if method == "patch" else []
        assert getattr(client, method)(f"/notes/{notes[changed].id}", *change).status_code < 300
        create_note(owner, path="new.md", body="Made meanwhile.")

    gone = notes[changed] if method == "delete" and changed >= 2 else None
    assert column(walk(client, "/notes?limit=2", write), "path") == [note.path for note in notes if note != gone]


@pytest.mark.parametrize("path", ["/conversations", "/streams", "/chat/sessions"])
def test_a_round_between_pages_moves_no_conversation(owner, path):
    for source in "edcba":
        say(owner, data_source=source)

    def write(seen):
        for source in "abdz":
            say(owner, data_source=source)

    assert column(walk(api(owner), f"{path}?limit=2", write), "data_source") == list("abcde")


def test_rows_that_share_a_sort_key_all_come(owner):
    for thing in ("kettle", "piano", "ladder", "canoe", "telescope"):
        create_memory(owner, text=f"The {thing} needs repair.", category=thing, at=datetime(2026, 3, 2, tzinfo=UTC))
    client = api(owner)
    whole = {path: column(walk(client, path), "id") for path in ("/memories", "/categories")}

    assert column(walk(client, "/categories?limit=2"), "id") == whole["/categories"]
    paged = walk(client, "/memories?limit=2", lambda seen: client.delete(f"/memories/{seen[0]['id']}"))
    assert column(paged, "id") == whole["/memories"]
    assert len(paged) == 5


def test_a_sort_key_may_be_null(owner):
    for number, due in enumerate([None, date(2099, 1, 2), None, date(2099, 1, 1), None]):
        assert (
            api(owner).post("/signals", {"text": f"Task {number}", "kind": "reminder", "due": due}).status_code == 201
        )

    paged = walk(api(owner), "/signals?limit=1")
    assert column(paged, "text") == ["Task 3", "Task 1", "Task 4", "Task 2", "Task 0"]


def test_unpinning_between_pages_skips_no_pin(owner):
    for name in "abcde":
        create_note(owner, path=f"{name}.md", body="Text.", tags=["always-load"])
    client = api(owner)

    paged = walk(client, "/pins?limit=2", lambda seen: [client.delete(f"/pins/{pin['id']}") for pin in seen])
    assert column(paged, "title") == list("abcde")


def test_an_offset_says_where_to_start_and_a_cursor_belongs_to_its_list(owner):
    for name in "edcba":
        create_note(owner, path=f"{name}.md", body="Text.")
    client = api(owner)

    assert column(walk(client, "/notes?limit=2&offset=1"), "title") == list("bcde")
    foreign = client.get("/notes?limit=1").json()["next"].replace("/notes", "/memories")
    for refused in (client.get(foreign), client.get("/notes?cursor=2")):
        assert (refused.status_code, list(refused.json()["details"])) == (400, ["cursor"])


def test_a_tool_takes_its_next_as_the_offset(owner):
    notes = [create_note(owner, path=f"{name}.md", body="Text.") for name in "cba"]
    client = api(owner)

    first = mcp.call(client, "list_notes", limit=2)["structuredContent"]
    client.delete(f"/notes/{notes[-1].id}")
    second = mcp.call(client, "list_notes", limit=2, offset=first["next"])["structuredContent"]
    assert (column(second["results"], "title"), second["next"]) == (["c"], None)
