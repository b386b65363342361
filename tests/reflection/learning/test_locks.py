"""Learning is stopped in the middle of storing, on a thread of its own, and requests are made meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.conversations.models import Message, Round
from memory.conversations.services import set_outcome
from memory.erasure import retention, round_deletion
from memory.erasure.services import erase_message
from memory.jobs import runner
from memory.memories.models import Memory
from memory.memories.services import create_memory
from reflection.learning import memories
from tests.fixtures.conversations import exchange, say
from tests.fixtures.memories import learn, texts
from tests.fixtures.people import agent
from tests.support.waiting import elsewhere, is_anyone_waiting, wait_until

pytestmark = pytest.mark.django_db(transaction=True)

STATEMENTS = ["I live in Kyoto.", "I prefer short reports.", "I'm allergic to peanuts."]


@pytest.fixture(autouse=True)
def shortest_moments(monkeypatch):
    monkeypatch.setattr("memory.core.batching.MOMENT_SECONDS", 0)


@contextmanager
def learning_stopped(monkeypatch, at=1):
    """Inside the transaction that stores the statement of this number. Yields a pool for other calls."""
    stopped, go_on, keep, calls = threading.Event(), threading.Event(), memories.store_memory, []

    def stopping(*arguments, **options):
        calls.append(1)
        if len(calls) == at:
            stopped.set()
            go_on.wait()
        return keep(*arguments, **options)

    monkeypatch.setattr(memories, "store_memory", stopping)
    with ThreadPoolExecutor(2) as pool:
        learning = elsewhere(pool, lambda: runner.run_to_end("reflect"))
        try:
            assert stopped.wait(60)
            yield pool
        finally:
            go_on.set()
        learning.result()


def test_recording_never_waits_for_learning(owner, monkeypatch, settings):
    settings.DAYBOOK_VERBATIM_ROUNDS = 1  # So that recording also updates the round that is being learned from.
    say(owner, " ".join(STATEMENTS))
    client = agent(owner)
    requests = [
        ("/rounds", {"messages": exchange()}, 201),
        ("/conversations/items", {"items": exchange()}, 201),
        ("/conversations/end", {}, 202),
        ("/recall", {"query": "reports"}, 200),
        ("/sessions/start", {}, 200),
    ]
    with learning_stopped(monkeypatch, at=2), connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = 200")
        statuses = [client.post(route, body).status_code for route, body, _status in requests]
        cursor.execute("RESET lock_timeout")
    assert statuses == [status for _route, _body, status in requests]
    assert texts(times_said=1) == sorted(STATEMENTS)


def test_a_memory_is_written_between_two_statements_of_one_round(owner, monkeypatch):
    say(owner, " ".join(STATEMENTS))
    with learning_stopped(monkeypatch) as pool:
        elsewhere(pool, lambda: create_memory(owner, text="The office is in Osaka."))
        wait_until(is_anyone_waiting)
    stored = Memory.objects.order_by("history__created_at").values_list("text", flat=True)
    assert list(stored) == [STATEMENTS[0], "The office is in Osaka.", *STATEMENTS[1:]]


@pytest.mark.parametrize(
    "take_back",
    [
        lambda owner, said: set_outcome(owner, round_id=said.id, outcome="error"),
        lambda owner, said: round_deletion.delete_round(owner, round_id=said.id, learned=True),
        lambda owner, said: round_deletion.clear_own_streams(owner, learned=True),
        lambda owner, said: erase_message(owner, message_id=Message.objects.get(role="user").id),
    ],
    ids=["error", "delete", "clear", "erase"],
)
def test_nothing_is_left_of_a_round_that_is_taken_back_halfway(owner, monkeypatch, take_back):
    said = say(owner, " ".join(STATEMENTS))
    with learning_stopped(monkeypatch) as pool:
        taking = elsewhere(pool, lambda: take_back(owner, said))
        wait_until(is_anyone_waiting)
    taking.result()
    assert texts() == []


def test_a_round_that_is_marked_and_restored_halfway_is_read_again(owner, monkeypatch):
    learn(owner, *STATEMENTS)
    said = say(owner, " ".join(STATEMENTS))

    def mark_and_restore():
        with transaction.atomic():
            for outcome in ("error", "success"):
                set_outcome(owner, round_id=said.id, outcome=outcome)

    with learning_stopped(monkeypatch) as pool:
        elsewhere(pool, mark_and_restore)
        wait_until(is_anyone_waiting)
    assert texts(times_said=2) == sorted(STATEMENTS)


def die_at_the_second_statement(monkeypatch):
    keep, calls = memories.store_memory, []

    def dying(*arguments, **options):
        calls.append(1)
        if len(calls) == 2:
            raise SystemExit
        return keep(*arguments, **options)

    monkeypatch.setattr(memories, "store_memory", dying)
    with pytest.raises(SystemExit):
        runner.run_to_end("reflect")


def test_a_turn_that_dies_halfway_is_finished_with_nothing_counted_twice(owner, monkeypatch):
    say(owner, " ".join(STATEMENTS))
    die_at_the_second_statement(monkeypatch)
    assert texts() == STATEMENTS[:1]
    runner.run_to_end("reflect")
    assert (texts(times_said=1), Round.objects.get().reflection) == (sorted(STATEMENTS), "done")


def test_nor_when_the_model_then_cuts_its_quotes_differently(owner, monkeypatch, llm):
    def found(quotes):
        claims = [{"kind": "fact", "text": quote, "quote": quote, "message": 0, "confidence": 0.9} for quote in quotes]
        return {"memories": claims, "signals": []}

    say(owner, " ".join(STATEMENTS))
    llm.script(found(STATEMENTS), found([STATEMENTS[0].rstrip("."), *STATEMENTS[1:]]))
    die_at_the_second_statement(monkeypatch)
    runner.run_to_end("reflect")
    assert texts(times_said=1) == sorted(STATEMENTS)


def test_a_round_is_recorded_between_two_parts_of_the_cleanup(owner, monkeypatch):
    for _ in range(25):
        say(owner, at=timezone.now() - timedelta(days=31))
    left = []

    def delete_rounds(rounds):
        if not left:
            recording = elsewhere(pool, lambda: say(owner))
            wait_until(is_anyone_waiting)
            # A row's lock has no strict queue, so the next part could take it before the waiter wakes.
            transaction.on_commit(lambda: recording.result(60))
        left.append(Round.objects.filter(index=26).exists())
        return round_deletion.delete_rounds(rounds)

    monkeypatch.setattr(retention, "delete_rounds", delete_rounds)
    with ThreadPoolExecutor(1) as pool:
        runner.run_to_end("cleanup")
    assert (left, Round.objects.count()) == ([False, True, True], 1)
