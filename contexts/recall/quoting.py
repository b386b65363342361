"""A memory and the message that it quotes say the same, so only one of them is given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from contexts.recall.bundle import Candidate
from contexts.recall.excerpts import HIT, Excerpt
from memory.language.sentences import split_sentences
from memory.memories.models import MemoryChange, MemorySource

# In bytes.
_NEXT_TO_NOTHING = 12


def with_quotes(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    if not (ids := [each.id for each in excerpts if each.kind == "memory"]):
        return list(excerpts)
    quoted: dict[UUID, list[tuple[UUID, str]]] = defaultdict(list)
    sources = MemorySource.objects.filter(memory__in=ids, is_context=False).exclude(message=None).order_by()
    # Once edited, it no longer says what the message does.
    sources = sources.exclude(memory__history__reason=MemoryChange.Reason.EDITED)
    for memory_id, message_id, quote in sources.values_list("memory", "message", "quote"):
        quoted[memory_id].append((message_id, quote))
    return [replace(each, quotes=tuple(quoted[each.id])) if each.id in quoted else each for each in excerpts]


def without_retold(hits: Sequence[Excerpt], besides: Sequence[Excerpt]) -> list[Excerpt]:
    """Leaves out an episode whose every sentence is there already, so that one visit isn't given twice."""
    told = "\n".join(each.text for each in (*hits, *besides) if each.kind != "episode")

    def is_retold(episode: Excerpt) -> bool:
        sentences = split_sentences(episode.text.removeprefix("User: "))
        return all(each.text.rstrip(".!。！") in told for each in sentences)

    return [hit for hit in hits if hit.kind != "episode" or not is_retold(hit)]


def fuller_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of two hits, the packer takes the first. That is the message, unless it is outdated or adds next to nothing."""
    hits = {each.excerpt.id: each for each in candidates if each.excerpt.via == HIT and not each.beside}
    memories: dict[UUID, list[Candidate]] = defaultdict(list)
    for each in hits.values():
        for message_id, _quote in each.excerpt.quotes:
            if message_id in hits and each.excerpt.is_said_in(hits[message_id].excerpt):
                memories[message_id].append(each)
    places = {id(each): float(place) for place, each in enumerate(candidates)}
    source_ids: dict[UUID, str | None] = {}
    for message_id, quoting in memories.items():
        message, first = hits[message_id], min(places[id(each)] for each in (hits[message_id], *quoting))
        adds = len(message.excerpt.text.encode()) - sum(len(each.excerpt.text.encode()) for each in quoting)
        is_fuller = adds > _NEXT_TO_NOTHING and not message.excerpt.outdated
        places |= {id(winner): first - 0.5 for winner in ([message] if is_fuller else quoting)}
        source_ids |= {each.excerpt.id: message.excerpt.source_id for each in quoting}

    def standing_in(candidate: Candidate) -> Candidate:
        """A memory that takes a message's place gives the caller's id for that message."""
        source_id = source_ids.get(candidate.excerpt.id)
        return replace(candidate, excerpt=replace(candidate.excerpt, source_id=source_id)) if source_id else candidate

    return [standing_in(each) for each in sorted(candidates, key=lambda each: places[id(each)])]
