from types import SimpleNamespace

import numpy as np
import pytest
from django.db import OperationalError

from memory.ai import embedder
from memory.ai.encoders.base import Embedding
from memory.core.errors import Unavailable
from memory.identity.access import Actor
from memory.identity.keys import create_key, revoke_key
from memory.identity.models import AgentKey
from memory.identity.spaces.members import remove_member
from memory.index import vectors
from memory.jobs import runner
from memory.jobs.definitions import Run
from memory.transfer.imports import batches, tasks, writers
from memory.transfer.imports.services import stop_import
from memory.transfer.uploads import chunks
from memory.transfer.uploads.models import Repeat, UploadChunk
from tests.fixtures.people import api
from tests.memory.transfer.imports import samples
from tests.memory.transfer.imports.helpers import finish, start, stored
from tests.memory.transfer.imports.samples import array, lines, said, zipped
from tests.support.waiting import wait_until

TEXTS = ["ok", "二", "ok", "four", "five", "ok"]
TALK = [said(text) for text in TEXTS]


@pytest.fixture
def short_turns(monkeypatch):
    """Each turn writes one batch of two messages."""
    monkeypatch.setattr(batches, "BATCH_ITEMS", 2)
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    monkeypatch.setattr(tasks, "WORK_PER_SEEK", 0)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 64)


def turn(upload):
    more = tasks.work(Run(str(upload.id), forced=False))
    upload.refresh_from_db()
    return more


@pytest.mark.parametrize(
    "data",
    [lines(*TALK), array(*TALK), zipped({"a.jsonl": lines(*TALK[:3]), "b.json": array(*TALK[3:])})],
    ids=["lines", "array", "zip"],
)
def test_an_import_yields_between_turns_and_goes_on_where_it_was(owner, short_turns, data):
    upload = start(owner, data)
    assert turn(upload)
    assert (upload.status, upload.stage, stored()) == ("running", "reading", TEXTS[:2])
    assert 0.2 < upload.progress < 0.5
    assert api(owner).get("/status").json()["pending"] > 0
    finish(upload)
    assert (upload.status, upload.messages, upload.known, upload.errors, stored()) == ("done", 6, 0, [], TEXTS)
    assert not UploadChunk.objects.exists()
    assert not Repeat.objects.exists()


def test_a_turn_that_dies_loses_and_doubles_nothing(owner, short_turns, monkeypatch):
    def die(messages):
        raise OperationalError

    upload = start(owner, lines(*TALK))
    turn(upload)
    with monkeypatch.context() as patch:
        patch.setattr(writers, "index_messages", die)
        with pytest.raises(OperationalError):
            turn(upload)
    assert (finish(upload).status, upload.messages, stored()) == ("done", 6, TEXTS)


def test_a_fault_fails_the_import_instead_of_retrying_for_ever(owner, monkeypatch):
    monkeypatch.setattr(writers, "index_messages", lambda messages: 1 / 0)
    upload = start(owner, lines(*TALK))
    with pytest.raises(ZeroDivisionError):
        turn(upload)
    assert not turn(upload)
    assert (upload.status, UploadChunk.objects.count()) == ("failed", 0)


def test_it_is_not_done_while_passages_wait_for_their_vectors(owner, settings, monkeypatch):
    def down(texts):
        raise Unavailable("The embedder is down.")

    settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_EMBEDDER_URL = "stand-in", "http://127.0.0.1/v1"
    model = SimpleNamespace(name="stand-in", embed_passages=down)
    monkeypatch.setattr(embedder, "get", lambda: model)
    upload = start(owner, lines(*TALK))
    assert turn(upload)
    with pytest.raises(Unavailable):
        turn(upload)
    upload.refresh_from_db()
    assert (upload.status, upload.stage, vectors.owed([upload.space_id])) == ("running", "indexing", 6)
    model.embed_passages = lambda texts: [Embedding(np.ones(8), ("ok",), np.ones((1, 8))) for _ in texts]
    assert (finish(upload).status, vectors.owed([upload.space_id])) == ("done", 0)


def test_losing_the_right_to_write_stops_it(owner, teammate, team, short_turns):
    upload = start(teammate, lines(*TALK), space="team")
    turn(upload)
    remove_member(owner, space=team.id, username="teammate")
    assert (finish(upload).status, stored()) == ("failed", TEXTS[:2])
    assert "no longer write" in upload.errors[0]["message"]


def test_revoking_the_key_that_began_it_stops_it(owner, short_turns):
    create_key(owner, name="Leaked", scope="write")
    key = AgentKey.objects.get()
    upload = start(Actor(owner.user, key), lines(*TALK))
    turn(upload)
    revoke_key(owner, key_id=key.id)
    assert (finish(upload).status, stored()) == ("failed", TEXTS[:2])
    assert "revoked" in upload.errors[0]["message"]


def test_a_stopped_import_is_completed_by_importing_again(owner, short_turns):
    upload = start(owner, lines(*TALK))
    turn(upload)
    stop_import(owner, import_id=upload.id)
    assert (finish(upload).status, stored(), UploadChunk.objects.count()) == ("failed", TEXTS[:2], 0)
    assert (finish(start(owner, lines(*TALK))).messages, stored()) == (4, TEXTS)


def test_damage_deep_in_a_zip_fails_with_its_cause(owner):
    data = zipped({"a.json": array(*[samples.chatgpt_exchange(str(n), "x" * 9000) for n in range(40)])}, method=0)
    upload = finish(start(owner, data.replace(b'"39"', b'"xx"')))
    assert upload.status == "failed"
    assert "damaged" in upload.errors[0]["message"]


def test_a_worker_takes_it_up(start_worker, owner):
    start_worker(env={"DAYBOOK_EMBEDDER": "none"})
    upload = start(owner, lines(*TALK))
    wait_until(lambda: api(owner).get(f"/imports/{upload.id}").json()["status"] == "done")
    assert stored() == TEXTS


def test_a_finished_import_wakes_reflection(owner, monkeypatch):
    upload, woken = start(owner, lines(*TALK)), []
    monkeypatch.setattr(runner, "wake", lambda name, unit="", **options: woken.append((name, unit)))
    finish(upload)
    assert woken.count(("reflect", upload.space_id)) == 1
