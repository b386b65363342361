"""An import's batches are small, and hold only the locks that they need."""

import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memory.conversations.models import Message
from memory.notes.services import create_note
from memory.transfer.imports import batches, progress, tasks
from tests.fixtures.conversations import say
from tests.fixtures.memories import remember
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports import samples
from tests.memory.transfer.imports.helpers import imported, stored


def finishes_meanwhile(call):
    done = []

    def run():
        try:
            with transaction.atomic():
                connection.cursor().execute("SET LOCAL lock_timeout = '1s'")
                call()
            done.append(True)
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()
    return bool(done)


@pytest.mark.django_db(transaction=True)
def test_live_writes_go_on_while_an_exports_notes_and_history_are_written(owner, teammate, monkeypatch):
    create_note(owner, body="Plan.")
    say(owner, at=timezone.now() - timedelta(days=60))
    say(teammate)
    answers, add = [], progress.add

    def add_and_write(upload, outcome):
        if outcome.notes or outcome.messages:
            answers.append(finishes_meanwhile(lambda: (say(teammate), remember(teammate, "I like tea."))))
        add(upload, outcome)

    monkeypatch.setattr(progress, "add", add_and_write)
    imported(teammate, export(owner))

    assert answers == [True, True]


def test_one_long_conversation_is_written_in_batches_and_resumed_within(owner, monkeypatch):
    turns = [samples.claude_message(str(n), ["human", "assistant"][n % 2], f"Turn {n}", n) for n in range(10)]
    monkeypatch.setattr(batches, "BATCH_ITEMS", 3)
    monkeypatch.setattr(tasks, "batches", lambda *arguments: [next(batches.batches(*arguments))])
    sizes, add = [], progress.add
    monkeypatch.setattr(progress, "add", lambda upload, outcome: (sizes.append(outcome.messages), add(upload, outcome)))

    upload = imported(owner, samples.array(samples.claude(*turns)))

    assert (sizes, upload.known) == ([4, 4, 2], 0)
    assert stored() == [f"Turn {n}" for n in range(10)]
    assert Message.objects.filter(round__index=5).count() == 2
