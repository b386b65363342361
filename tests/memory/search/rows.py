"""Rows made and indexed directly, so that a test controls every column."""

from datetime import UTC, datetime
from uuid import uuid4

from memory.conversations.indexing import index_messages
from memory.conversations.models import Message, Round, Stream, Thread
from memory.index import vectors
from memory.jobs import runner
from memory.memories.indexing import index_memories
from memory.memories.models import Category, Memory, MemorySource
from memory.notes.indexing import index_notes
from memory.notes.models import Note
from memory.search.filters import Filters
from memory.search.services import search

NOON = datetime(2025, 3, 10, 12, tzinfo=UTC)


def chat(actor, *turns, space=None, data_source="app", at=NOON, **round_fields):
    """A conversation of its own. A turn is its content, or a dict of a message's fields."""
    home = {"space_id": space.id if space else actor.user.personal_space_id}
    stream, _ = Stream.objects.get_or_create(**home, data_source=data_source, imported=False)
    thread = Thread.objects.create(**home, stream=stream, conversation=uuid4().hex)
    home |= {"thread": thread, "at": at}
    round_ = Round.objects.create(**home, index=1, **round_fields)
    fields = [{"role": "user", **({"content": turn} if isinstance(turn, str) else turn)} for turn in turns]
    messages = Message.objects.bulk_create(
        Message(**home, round=round_, sequence=number, **turn) for number, turn in enumerate(fields, 1)
    )
    index_messages(messages)
    return messages


def note(actor, body, *, space=None, **fields):
    fields = {"path": f"{uuid4().hex}.md", "title": "Untitled", **fields}
    row = Note.objects.create(space_id=space.id if space else actor.user.personal_space_id, body=body, **fields)
    index_notes([row])
    return row


def memory(actor, text, *, muted=False, said_in=None, **fields):
    space_id = actor.user.personal_space_id
    category, _ = Category.objects.get_or_create(space_id=space_id, name=f"Muted: {muted}", muted=muted)
    row = Memory.objects.create(space_id=space_id, category=category, text=text, **fields)
    if said_in:
        MemorySource.objects.create(memory=row, message=said_in, quote=said_in.content, at=said_in.at)
    index_memories([row])
    return row


def embed():
    return runner.run_to_end(vectors.JOB)["passages"]


def texts(actor, query, *, limit=20, unasked=False, thorough=False, **filters):
    hits = search(actor, query=query, filters=Filters(**filters), limit=limit, unasked=unasked, thorough=thorough)
    return [hit.text for hit in hits]


def meanwhile(monkeypatch, module, name, act):
    """Runs `act` just before the next call of a function."""
    original = getattr(module, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(module, name, original)
        act()
        return original(*args, **kwargs)

    monkeypatch.setattr(module, name, interrupted)


def rewrite(row, body):
    row.body = body
    index_notes([row])


def owed(actor):
    return vectors.owed([actor.user.personal_space_id])
