from datetime import timedelta

import pytest
from django.utils import timezone

from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import record_round
from memory.erasure import services as erasure
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.memories import verdicts
from memory.memories.models import Memory, MemorySource
from tests.fixtures.conversations import say
from tests.fixtures.people import api
from tests.memory.erasure.helpers import tables_holding
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines, said


def ago(days):
    return timezone.now() - timedelta(days=days)


def questions(actor):
    asked = Message.objects.filter(space=actor.user.personal_space, role="user").order_by("at")
    return list(asked.values_list("content", "thread__stream__imported"))


def counts(upload):
    assert (upload.status, upload.errors) == ("done", [])
    return upload.conversations, upload.messages, upload.others


def reflect():
    runner.run_to_end("reflect")


@pytest.fixture
def later(monkeypatch):
    def move(days):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))

    return move


def test_expired_rounds_arrive_as_history_with_what_they_taught(owner, teammate):
    say(owner, "I live in Kyoto.", at=ago(45), data_source="chat", conversation="moving")
    reflect()
    data = export(owner)

    assert counts(imported(teammate, data))[:2] == (1, 2)
    runner.run_to_end("cleanup")
    reflect()

    space = teammate.user.personal_space
    assert questions(teammate) == [("I live in Kyoto.", True)]
    assert list(Stream.objects.filter(space=space).values_list("data_source", "threads__conversation")) == [
        ("chat", "moving")
    ]
    memory = Memory.objects.get(space=space)
    assert (memory.times_said, memory.sources.get().message.content) == (1, "I live in Kyoto.")
    assert api(teammate).post("/search", {"query": "Kyoto", "kinds": ["message"]}).json()["results"]
    assert counts(imported(teammate, data)) == (0, 0, 0)


def test_a_conversation_is_parted_where_it_expires_and_weeks_later_gains_no_twins(owner, teammate, later):
    for question, days in [("Expired", 40), ("Expires tomorrow", 29), ("Recent", 10)]:
        say(owner, question, at=ago(days))
    data = export(owner)

    imported(teammate, data)
    assert questions(teammate) == [("Expired", True), ("Expires tomorrow", True), ("Recent", False)]
    assert say(teammate, "New").index == 4

    later(19)
    assert counts(imported(teammate, data)) == (0, 0, 0)
    later(2)
    runner.run_to_end("cleanup")
    assert counts(imported(teammate, data))[:2] == (0, 2)
    assert questions(teammate) == [("Expired", True), ("Expires tomorrow", True), ("Recent", True), ("New", False)]


def test_a_fresh_round_stays_live_under_a_short_retention(owner, teammate):
    update_space(owner, space="personal", retention_days=1)
    say(owner, "Fresh")
    imported(teammate, export(owner))
    assert questions(teammate) == [("Fresh", False)]


@pytest.mark.parametrize("exported_before_learning", [False, True])
def test_its_own_account_gets_back_what_expired_and_learns_nothing_twice(owner, exported_before_learning):
    say(owner, "I live in Kyoto.", at=ago(45))
    early = export(owner)
    reflect()
    data = early if exported_before_learning else export(owner)
    assert counts(imported(owner, data)) == (0, 0, 0)
    runner.run_to_end("cleanup")

    imported(owner, data)
    reflect()

    assert questions(owner) == [("I live in Kyoto.", True)]
    assert Memory.objects.get().times_said == 1
    assert MemorySource.objects.get().message.content == "I live in Kyoto."
    assert counts(imported(owner, data)) == (0, 0, 0)


def test_an_export_of_the_archive_adds_no_twins_where_the_rounds_are_still_live(owner, teammate):
    say(owner, "Expires tomorrow", at=ago(29))
    imported(teammate, export(owner))

    assert counts(imported(owner, export(teammate))) == (0, 0, 0)
    assert questions(owner) == [("Expires tomorrow", False)]


def test_expired_rounds_join_an_archive_of_the_same_name(owner, teammate):
    imported(owner, lines(said("Imported", at=ago(60).isoformat()), said("Both", id="1", at=ago(50).isoformat())))
    record_round(owner, messages=[{"role": "user", "content": "Both", "id": "1"}], conversation="c1", at=ago(50))
    say(owner, "Live", conversation="c1", at=ago(40))

    counts(imported(teammate, export(owner)))

    assert questions(teammate) == [("Imported", True), ("Both", True), ("Live", True)]
    assert Round.objects.filter(space=teammate.user.personal_space).count() == 3


def test_an_erased_archive_stays_erased(owner, teammate):
    say(owner, at=ago(45))
    data = export(owner)
    imported(teammate, data)
    erasure.erase_stream(teammate, stream_id=Stream.objects.get(imported=True).id)

    assert counts(imported(teammate, data)) == (0, 0, 0)
    assert not Stream.objects.filter(space=teammate.user.personal_space).exists()


@pytest.mark.parametrize("exported_before_learning", [False, True])
def test_a_memory_erased_after_its_round_expired_stays_out_of_the_round(owner, exported_before_learning):
    say(owner, "I live at 12 Elm Street. What is near?", "You live at 12 Elm Street. There is a park.", at=ago(45))
    say(owner, "I am allergic to peanuts.", at=ago(44))
    early = export(owner)
    reflect()
    data = early if exported_before_learning else export(owner)
    runner.run_to_end("cleanup")
    erasure.erase_memory(owner, memory_id=Memory.objects.get(text__contains="Elm").id)
    verdicts.reject_memory(owner, memory_id=Memory.objects.get().id)

    imported(owner, data)
    reflect()

    assert tables_holding("Elm Street") == []
    first, second = (text for text, _imported in questions(owner))
    assert first.endswith("What is near?")
    assert second == "I am allergic to peanuts."


def test_an_erased_streams_earlier_rounds_stay_out(owner):
    say(owner, "Expired", at=ago(45))
    say(owner, "Recent")
    data = export(owner)
    runner.run_to_end("cleanup")
    erasure.erase_stream(owner, stream_id=Stream.objects.get().id)

    imported(owner, data)

    assert not Stream.objects.exists()
