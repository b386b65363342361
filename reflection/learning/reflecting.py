"""Reflects on a conversation's rounds, a batch at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from django.core.cache import cache
from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from memory.llm import gateway
from memory.llm.errors import Unusable
from memory.memories import sharing
from memory.memories.ledger import open_ledger
from memory.memories.models import MemorySource
from memory.rounds.models import Message, Round, Stream, Thread
from reflection.extraction import services as extractor
from reflection.extraction.candidates import BUILT_IN, Extraction, Utterance
from reflection.learning import briefing, keeping
from reflection.learning.backlog import unreflected
from reflection.profile.merging import note_conversation
from reflection.signals.raising import raise_signal

R = TypeVar("R", Thread, Round)

BATCH_ROUNDS = 40
THREADS_AT_ONCE = 200
# Earlier messages show what is being answered, or that a role-play is under way.
CONTEXT_MESSAGES = 4
# After so many unusable replies for one batch, the built-in method reads it, so that it holds up nothing else.
MOST_UNUSABLE_REPLIES = 3


def reflect_on(rounds: QuerySet[Round], *, built_in: bool = False) -> Iterator[tuple[Thread, Counter[str]]]:
    """Live conversations first, then by age. Yields what each batch did, so that the caller can stop between two."""
    waiting = unreflected(rounds)
    threads = Thread.objects.filter(rounds__in=waiting).select_related("stream", "space__application")
    oldest_first = threads.annotate(began=Min("rounds__at")).order_by("stream__imported", "began")
    for page in _drain(oldest_first, THREADS_AT_ONCE):
        for thread in page:
            in_order = waiting.filter(thread=thread).select_related("author").defer("items").order_by("index")
            for batch in _drain(in_order, BATCH_ROUNDS):
                yield thread, _reflect_on_batch(thread, batch, built_in=built_in)


def _drain(rows: QuerySet[R], size: int) -> Iterator[list[R]]:
    """The first rows, again and again, of a query that they leave once they are dealt with."""
    while page := list(rows[:size]):
        yield page
        if len(page) < size:
            return


def _reflect_on_batch(thread: Thread, rounds: Sequence[Round], *, built_in: bool) -> Counter[str]:
    messages = _with_context(thread, rounds)
    extraction = _extract(thread, rounds, messages, built_in=built_in)
    with transaction.atomic():
        # The extractor took its time: meanwhile rounds may have been erased, marked as errors or reflected on.
        list(Stream.objects.filter(id=thread.stream_id).select_for_update(no_key=True).values("id"))
        standing = unreflected(Round.objects.filter(id__in=[round_.id for round_ in rounds]))
        counts: Counter[str] = Counter()
        if extraction.memories or extraction.signals:
            counts = _store(thread, extraction, _unchanged(messages, standing))
        counts["rounds"] = standing.update(reflected_at=timezone.now())
        if counts["rounds"]:
            note_conversation(thread.space)
    return counts


def _with_context(thread: Thread, rounds: Sequence[Round]) -> list[Message]:
    by_id = {round_.id: round_ for round_ in rounds}
    said = thread.messages.defer("tool_calls").order_by("sequence")
    messages = list(said.filter(round__in=by_id))
    for message in messages:
        message.round = by_id[message.round_id]
    if not messages or (first := messages[0].sequence) == 1:
        return messages
    before = said.filter(sequence__range=(first - CONTEXT_MESSAGES, first - 1))
    return [*before.exclude(round__outcome=Round.Outcome.ERROR), *messages]


def _extract(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], *, built_in: bool) -> Extraction:
    brief = briefing.brief_for(thread, rounds[0].author)
    if not (brief.kinds or brief.signal_kinds):
        return Extraction(method=BUILT_IN)
    new = {round_.id for round_ in rounds}
    utterances = [
        Utterance(role=each.role, text=each.content, at=each.at, speaker=each.speaker, is_new=each.round_id in new)
        for each in messages
    ]
    failures = f"reflect-unusable:{rounds[0].id}"
    if built_in or not gateway.model_name() or cache.get(failures, 0) >= MOST_UNUSABLE_REPLIES:
        return extractor.extract_built_in(utterances, brief)
    brief = replace(brief, related=briefing.related_memories(thread, rounds[0].author, messages))
    try:
        return extractor.extract(utterances, brief, tenant_id=thread.space.tenant_id)
    except Unusable:
        cache.set(failures, cache.get(failures, 0) + 1, timeout=24 * 3600)
        raise


def _unchanged(messages: Sequence[Message], rounds: QuerySet[Round]) -> dict[int, Message]:
    """By their place among those that the extractor read, the messages of these rounds that still say the same."""
    locked = list(rounds.select_for_update(no_key=True).values_list("id", flat=True))
    now = dict(Message.objects.filter(round__in=locked, role=Message.Role.USER).values_list("id", "content"))
    return {place: message for place, message in enumerate(messages) if now.get(message.id) == message.content}


def _store(thread: Thread, extraction: Extraction, messages: dict[int, Message]) -> Counter[str]:
    counts: Counter[str] = Counter()
    sources = MemorySource.objects.filter(message__in=messages.values())
    quoted = set(sources.values_list("message", "quote")) if extraction.memories else set()
    with open_ledger(thread.space) as ledger:
        for memory in extraction.memories:
            if (message := messages.get(memory.message)) and (message.id, memory.quote) not in quoted:
                source, method = thread.stream.data_source, extraction.method
                counts[keeping.keep(ledger, memory, message, data_source=source, method=method)] += 1
        sharing.share_by_rule(ledger, ledger.memories.values())
        for signal in extraction.signals:
            if (message := messages.get(signal.message)) and message.own:
                raise_signal(ledger, signal, message)
    return counts
