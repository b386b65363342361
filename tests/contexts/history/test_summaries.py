from collections import Counter

import pytest

from config.status.services import get_status
from contexts.history.services import get_history
from contexts.history.summaries import MOST_FAILURES
from memory.ai.llm.errors import ModelError
from memory.ai.llm.models import ModelUsage
from memory.conversations.models import Message, Round
from memory.erasure.round_deletion import delete_round
from memory.jobs.runner import run_to_end
from memory.jobs.schedules import install_schedules
from tests.fixtures.conversations import say
from tests.fixtures.llm import HANG, Raw
from tests.fixtures.people import person
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def _one_verbatim_round(settings):
    settings.DAYBOOK_VERBATIM_ROUNDS = 1


def talk(actor, *questions):
    return [say(actor, question) for question in (*questions, "The latest?")]


def summaries():
    return list(Round.objects.exclude(summary_method="").order_by("index").values_list("summary", "summary_method"))


def echo(request):
    return "About " + request.text.partition("<user>")[2].partition("<")[0]


def test_with_no_model_summaries_are_extracts_made_once(owner):
    talk(owner, "Sales in 2025?")
    pending = get_status(owner).pending
    assert [run_to_end("summarise")["rounds"] for _time in range(2)] == [1, 0]
    assert summaries() == [("Sales in 2025? → They were good.", "builtin")]
    assert get_status(owner).pending == pending - 1


def test_no_round_is_lost_or_summarised_twice_when_the_endpoint_fails(owner, llm, settings):
    talk(owner, "tea", "cups", "pots")
    originals = list(Message.objects.order_by("sequence").values())
    llm.script(echo)
    for failure in (HANG, 429, 500, "", Raw(b"<html>"), '{"summary": ', "??? !!!", "word " * 400, "这是一个总结。"):
        settings.DAYBOOK_LLM_TIMEOUT_SECONDS = 0.1 if failure is HANG else 60
        llm.default, before = failure, len(llm.requests)
        with pytest.raises(ModelError):
            run_to_end("summarise")
        assert len(llm.requests) - before <= 6
        assert summaries() == [("About pots", "llm")]
        assert (get_history(owner).rounds, get_history(owner).skipped) == (2, 2)
    llm.default, before = echo, len(llm.requests)
    assert [run_to_end("summarise")["rounds"] for _time in range(2)] == [2, 0]
    assert summaries() == [("About tea", "llm"), ("About cups", "llm"), ("About pots", "llm")]
    assert Counter(map(echo, llm.requests[before:])) == {"About tea": 1, "About cups": 1}
    assert list(Message.objects.order_by("sequence").values()) == originals
    assert ModelUsage.objects.get().requests == len(llm.requests)


def test_a_round_that_the_model_refuses_blocks_no_other_and_gets_an_extract_in_the_end(owner, llm):
    talk(owner, "tea", "poison")
    llm.default = lambda request: 400 if "poison" in request.text else echo(request)
    with pytest.raises(ModelError):
        run_to_end("summarise")
    assert summaries() == [("About tea", "llm")]
    Round.objects.filter(summary_due=True).update(summary_failures=MOST_FAILURES)
    run_to_end("summarise")
    assert summaries()[1] == ("poison → They were good.", "builtin")


def test_a_summary_must_be_in_the_rounds_script(owner, llm):
    say(owner, "上个月的销售额是多少？", "一万元。")
    say(owner)
    llm.script("Sales were ten thousand.", "上个月销售额为一万元。")
    run_to_end("summarise")
    assert summaries() == [("上个月销售额为一万元。", "llm")]


def test_a_round_deleted_while_the_model_writes_stays_deleted(owner, monkeypatch, llm):
    first = talk(owner, "tea")[0]
    monkeypatch.setattr(
        "contexts.history.llm.summarise", lambda *_a, **_k: delete_round(owner, round_id=first.id) or "x"
    )
    assert run_to_end("summarise")["rounds"] == 0
    assert not Round.objects.filter(id=first.id).exists()


def test_a_worker_and_beat_finish_unaided_once_the_endpoint_recovers(start_worker, llm):
    install_schedules()
    llm.script(500, 429, 500)
    llm.default = echo
    start_worker(beat=True, env=llm.env | {"DAYBOOK_EMBEDDER": "none"})
    talk(person("owner"), "tea")
    assert wait_until(summaries) == [("About tea", "llm")]
    assert ModelUsage.objects.values_list("requests", "failures").get(purpose="summarise") == (4, 3)


def test_a_round_that_breaks_the_summariser_blocks_no_other(owner, monkeypatch):
    def failing(question, answer, entities, calls):
        return "Fine." if "tea" in question else 1 / 0

    monkeypatch.setattr("contexts.history.extractive.summarise", failing)
    talk(owner, "tea", "poison")
    with pytest.raises(ZeroDivisionError):
        run_to_end("summarise")
    assert summaries() == [("Fine.", "builtin")]
