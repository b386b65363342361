"""The stand-in model acts while Dream waits for its answer, which is the widest gap in a run."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory.jobs import runner
from memory.memories.models import Memory
from memory.memories.services import mark_recalled, update_memory
from reflection.dream import erasing, services
from reflection.dream.models import Dream, DreamChange
from tests.fixtures.llm import HANG
from tests.reflection.dream.helpers import FALCON, decide, dream, let_pass, results, stages
from tests.support.waiting import wait_until

pytestmark = pytest.mark.django_db(transaction=True)

HERON = ("Heron gets a blue logo.", "Heron gets 2 interns.")


def side_by_side(request):
    return {"text": " ".join(json.loads(request.text)["statements"])}


def elsewhere(act):
    try:
        return act()
    finally:
        connection.close()


def erase(memory):
    erasing.forget(memory.space, [memory.id])
    Memory.objects.filter(id=memory.id).delete()


@pytest.mark.parametrize("act", ["edit", "erase", "recall", "undo"])
def test_what_a_user_does_meanwhile_wins(owner, llm, act):
    source, *rest = decide(owner, *FALCON)
    acts = {
        "edit": lambda: update_memory(owner, memory_id=source.id, text="We will print flyers."),
        "erase": lambda: erase(source),
        "recall": lambda: mark_recalled([source.id]),
        "undo": lambda: services.undo_dream(owner, dream_id=Dream.objects.get().id),
    }

    def answer(request):
        elsewhere(acts[act])
        return side_by_side(request)

    llm.script(answer)
    assert dream(owner).status == "done"
    assert list(DreamChange.objects.values_list("outcome", "text")) == [("skipped", "")]
    assert (results().count(), stages(*rest)) == (0, ["active"] * 2)
    assert Memory.objects.filter(text=FALCON[0]).exists() == (act in ("recall", "undo"))


def test_two_runs_at_once_merge_once(owner):
    decide(owner, *FALCON, *HERON)
    services.start_dream(owner)
    together = threading.Barrier(3)

    def run(job):
        together.wait()
        elsewhere(lambda: runner.run_to_end(job))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, ["dream", "dream", "consolidate"]))
    assert sorted(result.distilled_from.count() for result in results()) == [2, 3]
    assert set(Dream.objects.values_list("status", flat=True)) == {"done"}


def test_a_killed_run_goes_on_where_it_stopped(owner, llm, start_worker):
    sources = decide(owner, *FALCON, *HERON)
    let_pass(100)
    llm.script(side_by_side, HANG)
    worker = start_worker(env={**llm.env, "DAYBOOK_EXTRACTION_ENCODER": "none"})
    started = services.start_dream(owner)
    wait_until(lambda: len(llm.requests) == 2)
    worker.kill()
    worker.wait()
    assert (results().count(), set(stages(*sources))) == (1, {"compressed", "dream"})

    llm.default = side_by_side
    runner.run_to_end("consolidate")
    assert len(services.get_dream(owner, dream_id=started.id).changes) == 2
    assert all(sum(source.text in result.text for result in results()) == 1 for source in sources)
