"""Tells the extractor what to learn from a conversation."""

from collections.abc import Sequence
from datetime import UTC

from django.conf import settings

from memory.conversations.models import Message, Thread
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import User
from memory.memories.models import Memory
from memory.memories.services import IN_FORCE
from memory.search.filters import Filters
from memory.search.services import search
from reflection.extraction.candidates import Brief, KnownMemory
from reflection.reader.labels import MEMORY_KINDS, SIGNAL_KINDS
from reflection.rules.models import policies_for

RELATED_MEMORIES = 20


def brief_for(thread: Thread, author: User | None) -> Brief:
    space = thread.space
    policies = policies_for(space, thread.stream.data_source)
    allowed = [policy.learn_kinds for policy in policies if policy.learn_kinds is not None]
    return Brief(
        zone=author.zone if author else UTC,
        kinds=tuple(kind for kind in MEMORY_KINDS if all(kind in kinds for kinds in allowed)),
        signal_kinds=SIGNAL_KINDS if space.is_personal and all(allowed) else (),
        purpose="\n".join(policy.purpose for policy in policies if policy.purpose),
        fields=tuple(each for policy in policies for each in policy.profile_fields),
        categories=tuple(each for policy in policies for each in policy.categories),
    )


def related_memories(thread: Thread, author: User | None, messages: Sequence[Message]) -> tuple[KnownMemory, ...]:
    """Finds memories to show the language model, which says when one of them is restated or corrected."""
    said = "\n".join(message.content for message in messages if message.role == Message.Role.USER)
    query = said.strip()[: settings.DAYBOOK_MAX_QUERY_CHARACTERS]
    if not (author and query and access.readable_spaces(Actor(author)).filter(id=thread.space_id).exists()):
        return ()
    filters = Filters(space=thread.space_id, kinds=("memory",))
    hits = search(Actor(author), query=query, filters=filters, limit=RELATED_MEMORIES)
    found = Memory.objects.filter(
        IN_FORCE, id__in=[hit.id for hit in hits], data_source__in=["", thread.stream.data_source]
    ).exclude(method=Memory.Method.DREAM)  # A correction must name a source, which its result then follows.
    return tuple(KnownMemory(id=str(each.id), kind=each.kind, text=each.text) for each in found.order_by("at", "id"))
