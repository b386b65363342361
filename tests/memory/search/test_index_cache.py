"""A process's copy of the index must always agree with the database."""

import random
import threading
from collections import OrderedDict
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.conversations.models import Message
from memory.index.models import Passage, Removal
from memory.index.schema import TransactionId
from memory.jobs import runner
from memory.search import hits, index_cache
from memory.search.services import search
from tests.memory.search.rows import chat, embed, meanwhile, note, rewrite, texts

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_copy_that_followed_random_changes_ranks_like_a_fresh_one(owner, monkeypatch):
    chance, words = random.Random(1), ["tea", "oolong", "kettle", "invoice", "train", "garden"]

    def ranked():
        return [(hit.id, round(hit.score, 4)) for hit in search(owner, query="oolong tea", limit=100)]

    for step in range(24):
        chat(owner, *(" ".join(chance.choices(words, k=4)) for _ in range(chance.randint(1, 5))))
        if step % 3 == 0:
            chance.choice(Message.objects.order_by("content", "sequence")).delete()
        if step % 7 == 0:
            embed()
        followed = ranked()
    monkeypatch.setattr(index_cache, "_copies", OrderedDict())
    monkeypatch.setattr(index_cache, "_size", 0)
    assert len(followed) > 20
    assert ranked() == followed


def test_a_slow_transaction_is_seen_when_it_commits_after_a_later_one(owner):
    written, may_commit = threading.Event(), threading.Event()

    def write_slowly():
        with transaction.atomic():
            note(owner, "tea slow")
            written.set()
            may_commit.wait(10)
        connection.close()

    writer = threading.Thread(target=write_slowly)
    writer.start()
    written.wait(10)
    note(owner, "tea quick")
    before = texts(owner, "tea")
    may_commit.set()
    writer.join()
    assert (before, sorted(texts(owner, "tea"))) == (["tea quick"], ["tea quick", "tea slow"])


@pytest.mark.parametrize("is_warm", [True, False])
def test_what_is_rolled_back_leaves_no_trace(owner, is_warm):
    kept = note(owner, "tea kept")
    if is_warm:
        texts(owner, "tea")
    with transaction.atomic():
        kept.delete()
        assert texts(owner, "tea") == []
        note(owner, "tea undone")
        assert texts(owner, "tea") == ["tea undone"]
        transaction.set_rollback(True)
    assert texts(owner, "tea") == ["tea kept"]


def test_a_message_deleted_by_sql_stops_lifting_its_neighbours(owner):
    secret, _ = chat(owner, "The zebra plan.", "Good.")
    assert len(texts(owner, "zebra")) == 2
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM memory_passage WHERE message_id = %s", [secret.id])
    assert texts(owner, "zebra") == []


def test_passages_restored_from_a_busier_cluster_are_found_and_later_writes_too(owner):
    note(owner, "tea restored")
    Passage.objects.update(written=2**50)
    assert texts(owner, "tea") == ["tea restored"]
    note(owner, "tea new")
    assert len(texts(owner, "tea")) == 2


def test_an_edit_restored_from_a_busier_cluster_is_not_taken_for_a_removal_when_its_number_comes_round(owner):
    rewrite(note(owner, "tea draft"), "tea edited")
    Passage.objects.update(written=2**50)
    assert texts(owner, "tea") == ["tea edited"]
    Removal.objects.update(written=TransactionId())
    assert texts(owner, "tea") == ["tea edited"]


def test_copies_stay_within_their_memory(owner, teammate, settings):
    settings.DAYBOOK_SEARCH_CACHE_MB = 0
    for actor in (owner, teammate, owner):
        note(actor, f"tea of {actor.user.name}")
        assert set(texts(actor, "tea")) == {f"tea of {actor.user.name}"}
        assert list(index_cache._copies) == [actor.user.personal_space_id]


def test_a_copy_left_unused_outlives_no_removal(owner, time_machine):
    gone, _ = chat(owner, "The zebra plan.", "Good.")
    texts(owner, "zebra")
    gone.delete()
    time_machine.move_to(timezone.now() + timedelta(days=2))
    runner.run_to_end("trim-index-log")
    assert not Removal.objects.exists()
    assert texts(owner, "zebra") == []


def test_a_passage_that_gets_its_vector_during_a_search_is_found(owner, monkeypatch):
    texts(owner, "tea")
    note(owner, "tea new")
    meanwhile(monkeypatch, index_cache, "_catch_up", embed)
    assert texts(owner, "tea") == ["tea new"]


@pytest.mark.parametrize(("module", "step"), [(index_cache, "_catch_up"), (hits, "read_hits")])
def test_a_note_that_is_edited_during_a_search_is_found(owner, monkeypatch, module, step):
    texts(owner, "tea")
    row = note(owner, "tea")
    meanwhile(monkeypatch, module, step, lambda: rewrite(row, "tea and cake"))
    assert texts(owner, "tea") == ["tea and cake"]
    assert texts(owner, "cake") == ["tea and cake"]


def test_a_transaction_number_that_is_used_again_after_a_crash_is_seen(owner):
    note(owner, "tea old")
    with transaction.atomic():
        forgotten = note(owner, "undone").passages.get().written
        transaction.set_rollback(True)
    texts(owner, "tea")
    note(owner, "tea new").passages.update(written=forgotten)
    assert sorted(texts(owner, "tea")) == ["tea new", "tea old"]
