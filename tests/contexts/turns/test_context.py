import threading

import pytest

from contexts.turns import services
from memory.core.errors import Unavailable
from tests.contexts.helpers import handed, memory, note
from tests.fixtures.conversations import say
from tests.fixtures.people import agent, api


def context(actor, query, **body):
    return handed(actor, "/context", query=query, **body)


def test_history_and_recall_come_together_without_repeats(owner):
    say(owner, "Is the kiln booked?", "The kiln is booked for Monday.", data_source="app", conversation="now")
    say(owner, "The kiln broke in May.", "Sorry.", data_source="app", conversation="earlier")
    say(owner, "The kiln of another source.", data_source="other", conversation="now")
    memory(owner, "The kiln is booked for Monday")
    used = memory(owner, "The kiln is electric.")
    reply = context(owner, "kiln", data_source="app", conversation="now")
    assert [reply["text"].count(part) for part in ("for Monday", "in May", "electric", "another")] == [1, 1, 1, 0]
    assert (reply["items"][0]["kind"], reply["missing"]) == ("round", [])
    receipt = api(owner).get(f"/receipts/{reply['receipt']}").json()
    assert sorted(item["id"] for item in receipt["items"]) == sorted(item["id"] for item in reply["items"])
    used.refresh_from_db()
    assert used.times_recalled == 1


def test_history_and_recall_each_use_what_the_other_leaves(owner):
    for number in range(6):
        say(owner, f"Question {number} " + "word " * 40)
    for number in range(12):
        note(owner, f"Kiln {number}", f"The kiln, part {number}. " + "clay " * 25)

    def counts(query, **body):
        kinds = [item["kind"] for item in context(owner, query, **body)["items"]]
        return kinds.count("round"), kinds.count("note")

    rounds, notes = counts("kiln", max_tokens=600)
    assert 0 < rounds < counts("volcano", max_tokens=600)[0]
    assert 0 < notes < counts("kiln", max_tokens=600, conversation="new")[1]
    assert "Question 5" in context(owner, "kiln", max_tokens=130)["text"]
    assert counts("kiln", max_tokens=1) == (0, 0)


def test_a_key_for_other_spaces_gets_only_recall(owner, team):
    say(owner, "The kiln is private.")
    note(owner, "Kiln", space=team.id)
    reply = agent(owner, spaces=[team.id]).post("/context", {"query": "kiln"}).json()
    assert [item["kind"] for item in reply["items"]] == ["note"]


@pytest.mark.django_db(transaction=True)
def test_past_the_timeout_it_returns_what_is_ready_and_an_outage_is_not_lateness(owner, monkeypatch):
    say(owner, "Is the kiln booked?")
    note(owner, "Kiln")
    assert context(owner, "kiln", timeout_ms=60_000)["text"] == context(owner, "kiln")["text"]

    released = threading.Event()
    monkeypatch.setattr(services, "find_candidates", lambda *_, **__: released.wait(60))
    reply = context(owner, "kiln", timeout_ms=1500)
    released.set()
    assert (reply["missing"], [item["kind"] for item in reply["items"]]) == (["recall"], ["round"])

    def fail(*_, **__):
        raise Unavailable("Down.")

    monkeypatch.setattr(services, "find_candidates", fail)
    assert api(owner).post("/context", {"query": "kiln", "timeout_ms": 60_000}).status_code == 503


@pytest.mark.parametrize("body", [{"timeout_ms": -1}, {"query": " ", "timeout_ms": 0}, {"conversation": "a\nb"}])
def test_bad_input_is_refused(owner, body):
    assert api(owner).post("/context", {"query": "kiln", **body}).status_code == 400


def test_an_unknown_space_is_refused_however_short_the_timeout(owner):
    assert api(owner).post("/context", {"query": "kiln", "space": "nowhere", "timeout_ms": 0}).status_code == 404
