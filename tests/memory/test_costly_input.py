"""Large input costs little, which these tests see by how much of it is looked at. `benchmarks.load.run` times it."""

import json
from datetime import date

import pytest

from memory.index import days, passages
from memory.index.models import Passage
from memory.language.tokens import count_tokens
from tests.fixtures.people import api

LOG = "".join(f"2026-03-02 09:14:{line % 60:02} INFO request {line} finished in 12 ms\n" for line in range(4000))
SPACES = "first" + " " * 1_000_000 + "last"


def spy(monkeypatch, module, name):
    """The texts that a function is called with."""
    texts, real = [], getattr(module, name)

    def record(text, *arguments, **options):
        texts.append(text)
        return real(text, *arguments, **options)

    monkeypatch.setattr(module, name, record)
    return texts


def test_appending_to_a_long_note_reads_only_its_end(owner, monkeypatch):
    client = api(owner)
    note = client.post("/notes", {"body": LOG}).json()
    read = spy(monkeypatch, passages, "read_passage")

    client.post(f"/notes/{note['id']}/edit", {"op": "append", "text": "Restarted the flux capacitor."})

    assert len(read) == 1
    for query in ("capacitor", "1234"):
        assert query in client.post("/search", {"query": query}).json()["results"][0]["text"]


def test_a_new_tag_reaches_every_piece(owner):
    client = api(owner)
    note = client.post("/notes", {"body": LOG[:5000]}).json()
    before = set(Passage.objects.values_list("terms", flat=True))

    client.patch(f"/notes/{note['id']}", {"tags": ["outage"]})

    assert not before & set(Passage.objects.values_list("terms", flat=True))


def test_a_pasted_log_is_not_read_for_dates_to_its_end(owner, monkeypatch):
    read = spy(monkeypatch, days, "find_periods")
    assert api(owner).post("/rounds", {"messages": [{"role": "user", "content": LOG}]}).status_code == 201
    assert 0 < sum(map(len, read)) < 20_000


def test_the_last_entry_of_a_long_diary_keeps_its_date(owner):
    entries = [f"## {day} March 2026\n\n{'We packed tea all day. ' * 30}\n\n" for day in range(1, 31)]
    api(owner).post("/notes", {"body": "".join(entries)})
    assert Passage.objects.latest("start").first_day == date(2026, 3, 30).toordinal()


def test_a_million_spaces_are_stored_and_counted(owner):
    client = api(owner)
    note = client.post("/notes", {"body": SPACES})
    assert (note.status_code, note.json()["tokens"]) == (201, count_tokens(SPACES))
    assert abs(count_tokens(SPACES) - 1_000_000 / 128) < 5  # The longest token holds 128 of them.
    assert client.post("/rounds", {"messages": [{"role": "user", "content": SPACES}]}).status_code == 201
    assert client.post("/history", {"max_tokens": 10_000}).json()["rounds"] == 1


@pytest.mark.parametrize(
    ("method", "path", "field", "value", "limit"),
    [
        ("POST", "/rounds", "messages", [{}] * 300_000, "250,000 values"),
        ("POST", "/rounds", "messages", [{"role": "user", "content": [""] * 300_000}], "250,000 values"),
        ("POST", "/conversations/items", "items", [{}] * 20_000, "10,000 entries"),
        ("POST", "/notes", "tags", [""] * 20_000, "10,000 entries"),
        ("PATCH", "/spaces/personal", "glossary", {"tea": [""] * 20_000}, "10,000 entries"),
    ],
    ids=["messages", "parts", "items", "tags", "aliases"],
)
def test_countless_values_are_refused_before_each_is_checked(owner, method, path, field, value, limit):
    refusal = api(owner).generic(method, path, json.dumps({field: value}), content_type="application/json")
    assert (refusal.status_code, list(refusal.json()["details"])) == (413, [field])
    assert limit in refusal.json()["message"]


def test_a_refusal_lists_only_the_first_problems(owner):
    assert len(api(owner).post("/notes", {"body": "Text.", "tags": [""] * 500}).json()["details"]) == 100
