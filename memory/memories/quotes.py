"""This module blanks erased statements in the messages that hold them, and refreshes what was made from those."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Q

from memory.conversations import hooks, window
from memory.conversations.entities import round_entities
from memory.conversations.indexing import index_messages
from memory.conversations.messages import NewMessage, ToolCall
from memory.conversations.models import Message, Round, Thread
from memory.identity.models import Space
from memory.language.restatements import verbatim
from memory.language.restatements.restating import Statement
from memory.language.restatements.verbatim import BLANK, Span
from memory.memories import events
from memory.memories.models import Memory, MemorySource
from memory.suppression import log, tombstones

Role = Message.Role


@dataclass
class ErasedStatement:
    """This holds a statement that is being erased, and where to look for it."""

    statement: Statement
    rounds: set[UUID] = field(default_factory=set)  # The rounds in which it was said.
    everywhere: bool = False
    speaker: str | None = None  # None: the user themself.
    days: Collection[date] = ()  # An event's. The same words stay where they tell of another day.
    recurs: bool = False  # An event that stays has these words too, so alone they don't say which is meant.


def erased_statement(memory: Memory, *, everywhere: bool, recurs: bool = False) -> ErasedStatement:
    """The statement covers every text that the memory has had, and all that it quotes of its speaker."""
    said = memory.sources.filter(is_context=False)
    statement = Statement([memory.text, *memory.history.values_list("text", flat=True), *(each.quote for each in said)])
    rounds = set(Message.objects.filter(memory_sources__in=said).values_list("round", flat=True))
    # Elsewhere, the same "yes, go with that" answers another question.
    everywhere = everywhere and not memory.sources.filter(is_context=True).exists()
    speaker = None if memory.own else memory.speaker
    return ErasedStatement(statement, rounds, everywhere, speaker, events.days_of(memory), recurs)


def blank_statements(
    space: Space, erased: Sequence[ErasedStatement], *, memory_ids: Collection[UUID] = ()
) -> set[UUID]:
    """Returns the messages that lost words. The caller holds the streams' locks."""
    changed = _blank_elsewhere(space, [said for said in erased if said.everywhere], memory_ids)
    for said in erased:
        for round_ in Round.objects.filter(id__in=said.rounds).defer("items").order_by("id"):
            changed |= _blank_round(round_, said.statement, memory_ids)
    refresh_rounds(set(Message.objects.filter(id__in=changed).values_list("round", flat=True)))
    return changed


def blank_message(message: Message, spans: Sequence[Span], calls: list[ToolCall]) -> bool:
    """Returns whether the message changed. The caller holds the stream's lock, and then calls `refresh_rounds`."""
    if not spans and calls == message.tool_calls:
        return False
    spans = verbatim.merged(spans)
    log.record(log.Kind.QUOTE, [message.id], spans=list(map(list, spans)), calls=calls != message.tool_calls)
    suppress_messages([message])
    for source in MemorySource.objects.filter(message=message):
        _blank_quote(source, _within(source.quote, message.content, spans))
    # The fingerprint has no key, so it could confirm a guess at the blanked words.
    message.content, message.tool_calls, message.fingerprint = verbatim.without(message.content, spans), calls, ""
    message.save(update_fields=["content", "tool_calls", "fingerprint"])
    index_messages([message])
    for hook in hooks.message_shortened:
        hook(message, message.content)
    return True


def blank_in_siblings(memory: Memory, *, besides: Collection[UUID]) -> None:
    """Other memories may quote the same sentence of a message that has expired since."""
    siblings = MemorySource.objects.filter(memory__space=memory.space_id)
    if memory.happened_on:  # Another event's own words stay, but not its quote of the event that it corrects.
        siblings = siblings.filter(
            Q(memory__happened_on=None) | Q(is_context=True) | Q(memory__happened_on=memory.happened_on)
        )
    for source in memory.sources.filter(message=None):
        said = {"at": source.at, "speaker": source.speaker, "quote__contains": source.quote, "message": None}
        for sibling in siblings.filter(**said):
            if sibling.memory_id not in besides:
                _blank_quote(sibling, Statement([source.quote]).repeats(sibling.quote))


def drop_items_that_quote(space_id: UUID, statement: Statement) -> None:
    """An agent's reasoning is in no message, only among its round's items. Messages stand in for dropped items."""
    kept = Round.objects.filter(space_id=space_id).exclude(items="").values_list("id", "items")
    ids = [round_id for round_id, items in kept.iterator(chunk_size=20) if statement.repeats(items)]
    Round.objects.filter(id__in=ids).update(items="")
    tombstones.suppress_rows(space_id, ids)
    log.record(log.Kind.ITEMS, ids)


def suppress_messages(messages: Collection[Message]) -> None:
    """Suppresses messages of one space, and their rounds too, since an export holds a round's summary."""
    for space_id in {message.space_id for message in messages}:
        tombstones.suppress(space_id, "message", [message.fingerprint for message in messages if message.fingerprint])
        tombstones.suppress_rows(
            space_id, {row_id for message in messages for row_id in (message.id, message.round_id)}
        )


def refresh_rounds(round_ids: Collection[UUID]) -> None:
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


def _blank_elsewhere(space: Space, erased: Sequence[ErasedStatement], memory_ids: Collection[UUID]) -> set[UUID]:
    """Also adds to each statement's rounds those in which its speaker said it, or a tool was handed it."""
    changed = set()
    for message_id, suspects in list(_suspects(space, erased)):
        message = Message.objects.get(id=message_id)
        is_user = message.role == Role.USER
        for said in suspects:
            # Another speaker who says the same words says them of themself.
            if is_user and not (message.own if said.speaker is None else message.speaker == said.speaker):
                continue
            if said.days and not _may_tell_of(said, message, memory_ids):
                continue
            spans = said.statement.repeats(message.content)
            calls = [_call_without(call, said.statement.repeats(call["arguments"])) for call in message.tool_calls]
            if (is_user and spans) or calls != message.tool_calls:
                said.rounds.add(message.round_id)
            if message.round_id in said.rounds:
                continue
            # In a shared space, "you" may be anyone.
            if not is_user and space.is_personal and said.speaker is None:
                spans += said.statement.retellings(message.content)
            if blank_message(message, spans, calls):
                changed.add(message.id)
    return changed


def _may_tell_of(event: ErasedStatement, message: Message, memory_ids: Collection[UUID]) -> bool:
    """The user's words in its round say which day a message is about."""
    said = Message.objects.filter(round=message.round_id, role=Role.USER).select_related("round__author")
    for telling in said:
        if spans := event.statement.repeats(telling.content):
            if any(map(event.statement.repeats, _quotes_of_staying_events(telling, memory_ids))):
                return False
            spoken = Memory(at=telling.at, author=telling.round.author)
            return any(events.day_told(spoken, telling.content, start) in event.days for start, _end in spans)
    return not event.recurs


def _quotes_of_staying_events(message: Message, memory_ids: Collection[UUID]) -> list[str]:
    sources = message.memory_sources.filter(is_context=False, memory__kind=Memory.Kind.EVENT)
    return list(sources.exclude(memory__in=memory_ids).values_list("quote", flat=True))


def _suspects(space: Space, erased: Sequence[ErasedStatement]) -> Iterator[tuple[UUID, list[ErasedStatement]]]:
    """Reads the whole space, since no index knows a text by its letters."""
    if not erased:
        return
    by_clue = defaultdict(list)
    for place, said in enumerate(erased):
        for wording in said.statement.wordings:
            by_clue[wording.clues[0]].append((place, wording.clues))
    stored = Message.objects.filter(space=space).values_list("id", "content", "tool_calls")
    for message_id, content, calls in stored.iterator(chunk_size=200):
        letters = verbatim.letters("\n".join([content, *(call["arguments"] for call in calls)]))
        likely = (each for clue, sharing in by_clue.items() if clue in letters for each in sharing)
        suspects = {place: erased[place] for place, clues in likely if all(clue in letters for clue in clues)}
        if suspects:
            yield message_id, list(suspects.values())


def _blank_round(round_: Round, statement: Statement, memory_ids: Collection[UUID]) -> set[UUID]:
    """The user's messages come first: a reply may use the words that are left in them."""
    changed, besides = set(), set[str]()

    def in_reply(text: str) -> list[Span]:
        return _repeats_and(text, statement, lambda rest: statement.restatements(rest, besides=besides))

    messages = sorted(round_.messages.all(), key=lambda message: message.role != Role.USER)
    for message in messages:
        if message.role == Role.USER:
            spans = _in_users_message(message, statement, memory_ids)
            besides |= statement.words_in(verbatim.without(message.content, spans))
        else:
            spans = in_reply(message.content)
        if blank_message(
            message, spans, [_call_without(call, in_reply(call["arguments"])) for call in message.tool_calls]
        ):
            changed.add(message.id)
    relabelled = [_blank_labels(round_, statement), *(_blank_labels(message, statement) for message in messages)]
    if any(relabelled):
        index_messages(messages)
    return changed


def _in_users_message(message: Message, statement: Statement, memory_ids: Collection[UUID]) -> list[Span]:
    staying = [source.quote for source in message.memory_sources.all() if source.memory_id not in memory_ids]
    spans = _repeats_and(message.content, statement, lambda rest: statement.elaborations(rest, sparing=staying))
    # One message may tell of two alike events. Each is at its own quote, unless those overlap.
    going = _places(message, (each.quote for each in message.memory_sources.all() if each.memory_id in memory_ids))
    others = _places(message, _quotes_of_staying_events(message, memory_ids) if going else ())
    spared = [other for other in others if not _overlaps(other, going)]
    return [span for span in spans if _overlaps(span, going) or not _overlaps(span, spared)]


def _places(message: Message, quotes: Iterable[str]) -> list[Span]:
    return [(at, at + len(quote)) for quote in quotes if (at := message.content.find(quote)) >= 0]


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _repeats_and(text: str, statement: Statement, find_more: Callable[[str], list[Span]]) -> list[Span]:
    """`find_more` is given the text with the repeats struck out, at the same length."""
    spans, rest, place = verbatim.merged(statement.repeats(text, however_short=True)), [], 0
    for start, end in spans:
        rest += [text[place:start], "。" * (end - start)]
        place = end
    return spans + find_more("".join([*rest, text[place:]]))


def _blank_labels(row: Round | Message, statement: Statement) -> bool:
    labels: dict[str, Any] = row.metadata
    told = {name: BLANK for name, value in labels.items() if statement.elaborations(str(value))}
    if told:
        row.metadata = labels | told
        row.save(update_fields=["metadata"])
    return bool(told)


def _call_without(call: ToolCall, spans: Sequence[Span]) -> ToolCall:
    return call | {"arguments": verbatim.without(call["arguments"], spans)}


def _within(quote: str, content: str, spans: Iterable[Span]) -> list[Span]:
    """Returns the parts of a message's spans that lie in a quote from it."""
    if (at := content.find(quote)) < 0:
        return Statement(content[start:end] for start, end in spans).repeats(quote, however_short=True)
    clipped = ((max(start - at, 0), min(end - at, len(quote))) for start, end in spans)
    return [(start, end) for start, end in clipped if start < end]


def _blank_quote(source: MemorySource, spans: Sequence[Span]) -> None:
    if spans:
        source.quote = verbatim.without(source.quote, spans)
        source.save(update_fields=["quote"])
