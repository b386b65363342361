"""Blanks erased statements in the messages that hold them, and renews what was made from those messages."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from memory.erasure import log, traces
from memory.erasure.traces import BLANK
from memory.memories.models import Memory, MemorySource
from memory.rounds import window
from memory.rounds.entities import round_entities
from memory.rounds.messages import NewMessage, ToolCall
from memory.rounds.models import Message, Round, Thread
from memory.search.index import index_messages
from memory.tombstones import services as tombstones

# In UTF-8. Anything shorter, such as "I like tea", is too often a part of some other statement.
DISTINCTIVE_BYTES = 16


def wordings(memory: Memory) -> set[str]:
    """All that it has ever read, and all that it quotes."""
    texts = {
        memory.text,
        *memory.history.values_list("text", flat=True),
        *memory.sources.values_list("quote", flat=True),
    }
    return {piece.strip() for text in texts for piece in text.split(BLANK) if any(map(str.isalnum, piece))}


def distinctive(texts: Iterable[str]) -> set[str]:
    return {text for text in texts if len(text.encode()) >= DISTINCTIVE_BYTES}


def find_holders(memory: Memory, *, everywhere: bool) -> Iterator[tuple[UUID, set[str]]]:
    """Each message with the texts to blank in it: in the rounds that it came from, and wherever it was repeated."""
    texts = wordings(memory)
    sourced = Message.objects.filter(memory_sources__memory=memory).values("round")
    searches = [(Message.objects.filter(round__in=sourced), texts)]
    if everywhere:
        # Another speaker who says the same words says them of themself.
        theirs = ~Q(role=Message.Role.USER) | (Q(own=True) if memory.own else Q(speaker=memory.speaker))
        searches.append((Message.objects.filter(theirs, space_id=memory.space_id), distinctive(texts)))
    for messages, wanted in searches:
        holds = _contains("content", wanted) | _contains("calls", _spellings_in_json(wanted))
        found = messages.alias(calls=Cast("tool_calls", TextField())).filter(holds)
        yield from ((message_id, wanted) for message_id in found.values_list("id", flat=True))


def blank(message: Message, texts: Collection[str], *, whole_calls: bool = False) -> None:
    """The caller holds the stream's lock, and calls `renew` afterwards."""
    spans = [list(found.span()) for found in _any_of(texts).finditer(message.content)]
    in_calls = _any_of(_spellings(texts))
    calls: list[ToolCall] = [
        call | {"arguments": BLANK if whole_calls else in_calls.sub(BLANK, call["arguments"])}
        for call in message.tool_calls
    ]
    log.record(log.Kind.QUOTE, [message.id], spans=spans, calls=calls != message.tool_calls)
    bury([message])
    # The fingerprint has no key, so it could confirm a guess at the blanked words.
    message.content, message.tool_calls, message.fingerprint = _without(message.content, texts), calls, ""
    message.save(update_fields=["content", "tool_calls", "fingerprint"])
    index_messages([message])
    _blank_quotes(MemorySource.objects.filter(message=message), texts)


def blank_in_siblings(memory: Memory, *, besides: Collection[UUID]) -> None:
    """Other memories may quote the same sentence of a message that has expired since."""
    for source in memory.sources.filter(message=None):
        said = {"at": source.at, "speaker": source.speaker, "quote__contains": source.quote, "message": None}
        siblings = MemorySource.objects.filter(memory__space=memory.space_id, **said)
        _blank_quotes((row for row in siblings if row.memory_id not in besides), distinctive([source.quote]))


def drop_items_that_quote(space_id: UUID, texts: Iterable[str]) -> None:
    """An agent's reasoning is in no message, only among its round's items. Messages stand in for dropped items."""
    quoting = _contains("items", _spellings_in_json(distinctive(texts)))
    ids = list(Round.objects.filter(quoting, space_id=space_id).values_list("id", flat=True))
    Round.objects.filter(id__in=ids).update(items="")
    traces.bury_rows(space_id, ids)
    log.record(log.Kind.ITEMS, ids)


def _blank_quotes(sources: Iterable[MemorySource], texts: Collection[str]) -> None:
    for source in sources:
        source.quote = _without(source.quote, texts)
        source.save(update_fields=["quote"])


def bury(messages: Collection[Message]) -> None:
    """Of one space. With their rounds, whose summaries an export holds."""
    for space_id in {message.space_id for message in messages}:
        tombstones.bury(space_id, "message", [message.fingerprint for message in messages if message.fingerprint])
        traces.bury_rows(space_id, {row_id for message in messages for row_id in (message.id, message.round_id)})


def renew(round_ids: Collection[UUID]) -> None:
    """A summary or a title may put the erased words in any way, so neither is kept."""
    rounds = Round.objects.filter(id__in=round_ids)
    for round_ in rounds.select_related("space__application"):
        said = [
            NewMessage(message.role, message.content, tool_calls=message.tool_calls)
            for message in round_.messages.order_by("sequence")
        ]
        entities = round_entities(said, round_.space.policy.glossary)
        rounds.filter(id=round_.id).update(entities=entities, summary="", summary_method="", items="")
    threads = Thread.objects.filter(id__in=rounds.values("thread"))
    threads.update(title="")
    for thread in threads.select_related("stream"):
        window.queue_summaries(thread)


def _without(text: str, erased: Collection[str]) -> str:
    return _any_of(erased).sub(BLANK, text)


def _any_of(texts: Collection[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")


def _contains(column: str, texts: Iterable[str]) -> Q:
    return reduce(or_, (Q(**{f"{column}__contains": text}) for text in texts), Q(pk__in=[]))


def _spellings(texts: Iterable[str]) -> set[str]:
    """As they are, and as JSON writes them, since a tool call's arguments are JSON."""
    return {spelling for text in texts for spelling in (text, _escaped(text), json.dumps(text)[1:-1])}


def _spellings_in_json(texts: Iterable[str]) -> set[str]:
    """In a column that is itself JSON."""
    return set(map(_escaped, _spellings(texts)))


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
