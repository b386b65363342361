"""A real worker, and an endpoint that doesn't answer."""

from threading import Semaphore

import pytest

from memory.conversations.models import Round
from memory.identity.models import Space
from memory.index import vectors
from memory.jobs import runner
from memory.jobs.endpoint_threads import SPARE_THREADS, EndpointThreads
from memory.jobs.models import JobRun
from memory.jobs.tenant_queues import Slice
from tests.fixtures.conversations import say
from tests.fixtures.llm import HANG
from tests.fixtures.people import person
from tests.support.waiting import wait_until

PATIENT = {"DAYBOOK_LLM_TIMEOUT_SECONDS": "600", "DAYBOOK_WORKER_THREADS": "1", "DAYBOOK_EXTRACTION_ENCODER": "none"}


def learn_from(actor, text):
    recorded = say(actor, text)
    runner.wake("reflect", actor.user.personal_space_id, forced=True)
    return Round.objects.filter(id=recorded.id).exclude(reflected_at=None)


def test_a_model_that_hangs_for_one_tenant_stops_neither_vectors_nor_another_tenant(start_worker, llm):
    llm.default = lambda request: HANG if "Kyoto" in request.text else {"memories": [], "signals": []}
    for number in range(6):
        learn_from(person(f"busy{number}", tenant="busy"), "I live in Kyoto.")
    start_worker(env=llm.env | PATIENT)
    wait_until(lambda: llm.requests)
    wait_until(learn_from(person("bo", tenant="quiet"), "I live in Osaka.").exists)
    wait_until(lambda: vectors.owed(Space.objects.values("id")) == 0)
    assert sum("Kyoto" in request.text for request in llm.requests) == 1


def test_an_embedder_that_hangs_stops_no_other_job(start_worker, llm):
    llm.default = HANG
    for number in range(3):
        say(person(f"user{number}", tenant=f"tenant{number}"))
    start_worker(env=PATIENT | {"DAYBOOK_EMBEDDER": "stand-in", "DAYBOOK_EMBEDDER_URL": llm.url})
    wait_until(lambda: llm.requests)
    runner.wake("housekeeping")
    assert wait_until(JobRun.objects.filter(job="housekeeping", status="done").exists)


@pytest.mark.parametrize("threads", [1, 3])
def test_waiting_tenants_share_a_bounded_number_of_threads(settings, threads):
    settings.DAYBOOK_WORKER_THREADS = threads
    started, one_ends = [], Semaphore(0)
    pool = EndpointThreads(lambda job, unit, forced: (started.append(unit), one_ends.acquire()))
    for number in range(10):
        pool.submit("busy", Slice("job", f"busy{number}", False))
    for number in range(SPARE_THREADS + 1):
        pool.submit(f"other{number}", Slice("job", f"other{number}", False))
    wait_until(lambda: len(started) == threads + SPARE_THREADS)
    assert sum(unit.startswith("busy") for unit in started) == threads
    one_ends.release()
    wait_until(lambda: len(started) > threads + SPARE_THREADS)
    assert started[-1] == f"other{SPARE_THREADS}"
    one_ends.release(20)
    wait_until(lambda: len(started) == 10 + SPARE_THREADS + 1)
