"""A round that can't be learned from."""

from contextlib import suppress
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory.conversations.models import Round
from memory.core.errors import DaybookError
from memory.jobs import backlog, runner
from memory.jobs.models import JobRun
from memory.transfer.uploads.models import Alias, Import
from reflection.extraction import services as extractor
from tests.fixtures.conversations import say
from tests.fixtures.memories import texts
from tests.fixtures.people import api, pages

BEFORE, POISON, AFTER = "I live in Kyoto.", "I'm allergic to peanuts.", "I prefer short reports."


@pytest.fixture
def poisons(monkeypatch):
    """The extractor fails whenever it is shown one of these."""
    found, extract = [POISON], extractor.extract_built_in

    def failing(messages, brief):
        if any(message.text in found for message in messages):
            raise ValueError(POISON)
        return extract(messages, brief)

    monkeypatch.setattr(extractor, "extract_built_in", failing)
    return found


def say_all(owner, days_ago=0):
    return [say(owner, text, at=timezone.now() - timedelta(days_ago)).id for text in (BEFORE, POISON, AFTER)][1]


def clean_up(hours_later=0):
    with time_machine.travel(timezone.now() + timedelta(hours=hours_later)), suppress(DaybookError):
        runner.run_to_end("cleanup")
    return list(Round.objects.values_list("id", flat=True))


def test_cleanup_keeps_only_that_round_until_it_is_learned_from(owner, poisons):
    poisoned = say_all(owner, days_ago=400)
    assert (clean_up(), texts()) == ([poisoned], [BEFORE, AFTER])
    poisons.clear()
    assert (clean_up(), texts()) == ([], sorted([BEFORE, POISON, AFTER]))


def test_it_is_spared_for_three_nights_of_trying(owner, poisons):
    poisoned = say_all(owner, days_ago=31)
    for hours in (0, 1, 2, 3, 24, 24 * 90):
        assert clean_up(hours) == [poisoned]
    assert clean_up(24 * 91) == []
    assert JobRun.objects.latest("created_at").counts["unlearned"] == 1


def test_more_of_them_than_a_turn_takes_hold_up_no_other_round(owner, poisons, monkeypatch):
    monkeypatch.setattr("memory.erasure.retention.ROUNDS_PER_SLICE", 2)
    poisoned = {say(owner, POISON, at=timezone.now() - timedelta(40)).id for _ in range(5)}
    say(owner, AFTER, at=timezone.now() - timedelta(35))
    assert (set(clean_up()), texts()) == (poisoned, [AFTER])


def test_it_shows_as_failing(owner, teammate, superuser, poisons):
    def failing():
        measured = {each.job: each.failing for each in backlog.measure()}
        return measured["cleanup"], measured["reflect"], api(owner).get("/status").json()["failing"]

    poisoned = say_all(owner, days_ago=31)
    clean_up()
    said = Round.objects.get().messages.first()
    run = api(superuser).get("/job-runs?job=cleanup").json()["results"][0]
    assert (run["status"], run["counts"]["rounds"]) == ("failed", 2)
    assert run["error"] == "Expired rounds could not be learned from. Kept for another night: 1. Deleted: 0."
    assert "Failing: 1" in pages(superuser).get("/admin/jobs/").text
    assert api(owner).get(f"/rounds/{poisoned}").json()["reflection"] == "failing"
    assert "Learning failed" in pages(owner).get(f"/admin/memory/message/{said.id}/", follow=True).text
    assert (failing(), api(teammate).get("/status").json()["failing"]) == ((1, 1, 1), 0)
    poisons.clear()
    runner.run_to_end("reflect")
    assert (failing(), api(owner).get(f"/rounds/{poisoned}").json()["reflection"]) == ((0, 0, 0), "done")


def test_later_rounds_of_its_conversation_are_learned_at_once(owner, poisons):
    def end_and_work():
        api(owner).post("/conversations/end", {})
        with suppress(ValueError):
            runner.work("reflect", str(owner.user.personal_space_id))

    say(owner, POISON)
    end_and_work()
    say(owner, AFTER)
    end_and_work()
    assert texts() == [AFTER]
    poisons.clear()
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        end_and_work()
    assert texts() == [AFTER, POISON]


@pytest.mark.parametrize(("is_down", "learned", "failing"), [(False, [AFTER], 1), (True, [], 0)])
def test_one_that_the_model_fails_on_is_told_from_an_outage(owner, llm, is_down, learned, failing):
    claim = {"kind": "preference", "text": AFTER, "quote": AFTER, "message": 0, "confidence": 0.9}
    llm.default = lambda request: 500 if is_down or POISON in request.text else {"memories": [claim], "signals": []}
    say_all(owner)
    for _turn in range(2):
        with pytest.raises(DaybookError):
            runner.run_to_end("reflect")
    assert (texts(), Round.objects.filter(reflection_failures__gt=0).count()) == (learned, failing)


def test_a_round_of_an_export_waits_until_all_of_it_has_arrived(owner):
    said = say(owner, BEFORE)
    upload = Import.objects.create(space_id=owner.user.personal_space_id, user=owner.user, size=0)
    Alias.objects.create(upload=upload, table="round", exported_id=said.id, row_id=said.id, added=True)
    Round.objects.update(summary_due=True)
    assert [runner.run_to_end(job)["rounds"] for job in ("reflect", "summarise")] == [0, 0]
    Alias.objects.all().delete()
    assert [runner.run_to_end(job)["rounds"] for job in ("reflect", "summarise")] == [1, 1]
