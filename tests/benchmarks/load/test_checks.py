"""The load benchmark proves nothing unless its checks notice damage."""

import json

import pytest

from benchmarks.load import checks
from benchmarks.load.people import enrol
from benchmarks.load.traffic import Refused, make_clients
from memory.conversations.models import Message
from memory.index.models import Passage
from memory.jobs.definitions import Job, jobs
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.search import services

KINDS = ("round", "note", "memory", "append")


@pytest.fixture
def urls(live_server, settings):
    settings.DAYBOOK_EMBEDDER = ""
    return [live_server.url]


@pytest.fixture
def clients(urls):
    made = make_clients(json.loads(enrol(tenants=2, users=1)), urls[0])
    yield made
    for client in made:
        client.hang_up()


def test_lost_doubled_unfindable_and_crossed_writes_are_noticed(clients, urls):
    client, rival = clients
    while not client.tenant.latest_note:
        client.write(urls, "note")
    said, _, remembered, appended = (client.write(urls, kind) for kind in KINDS)
    foreign = rival.write(urls, "round")
    assert checks.lost_or_doubled(clients, urls) + checks.unfindable(clients, urls) + client.faults == []

    Message.objects.filter(content__contains=said.marker).delete()
    Passage.objects.filter(memory__isnull=False).delete()
    client.send(urls, "POST", f"/notes/{client.tenant.latest_note}/edit", {"op": "append", "text": appended.marker})
    memory = Memory.objects.get()
    client.send(
        urls, "POST", "/memories", {"text": memory.text, "space": str(memory.space_id), "data_source": "direct"}
    )
    assert checks.lost_or_doubled(clients, urls) == [
        f"lost: round {said.marker}",
        f"doubled: memory {remembered.marker}",
        f"doubled: append {appended.marker}",
    ]
    assert checks.unfindable(clients, urls) == [
        f"unfindable: round {said.marker}",
        f"unfindable: memory {remembered.marker}",
    ]

    Note.objects.filter(id=client.tenant.latest_note).update(body=foreign.marker)
    checks.lost_or_doubled([client], urls)
    assert [fault.partition(":")[0] for fault in client.faults] == ["crossed"]


def test_a_500_and_work_that_stays_pending_are_noticed(clients, urls, monkeypatch):
    assert checks.unsettled(clients, urls, seconds=0) == []
    monkeypatch.setitem(jobs, "owing", Job("owing", "Owing", lambda run: False, pending=lambda actor: 3))
    assert checks.unsettled(clients, urls, seconds=0) == ["pending: 3 in tenant 0 after 0 s"]
    monkeypatch.setattr(services, "check_query", lambda *_: 1 / 0)
    with pytest.raises(Refused, match="status 500"):
        clients[0].search(urls, "tea")


def test_results_that_differ_are_noticed(clients, urls, monkeypatch):
    hits = {"old": [{"id": "a", "text": "tea", "score": 0.5}], "new": [{"id": "a", "text": "tea", "score": 0.4}]}
    monkeypatch.setattr(clients[0], "search", lambda urls, query: hits[urls[0]])
    assert checks.different_results(clients[0], ["tea"], original="old", restored="old") == []
    assert len(checks.different_results(clients[0], ["tea"], original="old", restored="new")) == 1


@pytest.mark.parametrize(("line", "count"), [("", 0), ("zqbcdfghjklmnp", 1), ("some oolong", 1), ("dbk_1", 1)])
def test_a_log_that_holds_content_or_a_secret_is_noticed(line, count):
    assert len(checks.leaks(f'{{"route": "/api/v1/search"}}\nTask daybook.serve\n{line}', secrets=["dbk_1"])) == count
    assert checks.leaks(line, secrets=[])
