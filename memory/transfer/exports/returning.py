"""A message may return from an export to a space where it had expired, and where what it taught lived on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import SET_NULL

from memory.conversations.models import Message, Thread
from memory.language.restatements import restating
from memory.memories import quotes, suppression
from memory.memories.models import Memory
from memory.suppression.models import Tombstone


def rejoin_sources(messages: Sequence[Message]) -> None:
    """Gives back their message to the quotes, of memories and of signals, that outlived it."""
    said_at = defaultdict(list)
    for message in messages:
        said_at[message.at].append(message)
    for model in _quoting_models():
        orphans = model.objects.filter(message=None, at__in=said_at, **{model.space_path: messages[0].space_id})
        for source in (sources := list(orphans)):
            source.message = next((each for each in said_at[source.at] if source.quote in each.content), None)
        model.objects.bulk_update([source for source in sources if source.message], ["message"])


def blank_erased_memories(messages: Sequence[Message]) -> None:
    """A memory that was erased after its round had expired left no mark for the round, only hashes of its words."""
    space = messages[0].space
    if not Tombstone.objects.filter(space=space, kind=suppression.KIND).exists():
        return
    archives = Thread.objects.filter(id__in={each.thread_id for each in messages}, stream__imported=True).in_bulk()
    said = {
        Memory(space=space, text=clause, own=message.own, speaker=message.speaker): message.round_id
        for message in messages
        if message.role == Message.Role.USER and message.thread_id in archives
        for clause in restating.clauses_of(message.content)
    }
    # A rejection buries its words too, but leaves the conversation as it was.
    rejected = Memory.objects.filter(space=space, status=Memory.Status.REJECTED)
    found = suppression.buried_among(space.id, list(said), besides=rejected)
    erased = [quotes.Said(restating.Statement([f"{each.text}."]), {said[each]}) for each in found]
    quotes.erase(space, erased)


def _quoting_models() -> list[Any]:
    return [relation.related_model for relation in Message._meta.related_objects if relation.on_delete is SET_NULL]
