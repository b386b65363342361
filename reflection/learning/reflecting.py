"""Reflects on a conversation's rounds, a batch at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import UUID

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
from reflection.learning import briefing, hooks, keeping
from reflection.learning.backlog import unreflected

BATCH_ROUNDS = 40
THREADS_AT_ONCE = 200
# Earlier messages show what is being answered, or that a role-play is under way.
CONTEXT_MESSAGES = 4
# After so many unusable replies for one batch, the built-in method reads it, so that it holds up nothing else.
MOST_UNUSABLE_REPLIES = 3


def reflect_on(rounds: QuerySet[Round], *, built_in: bool = False) -> Iterator[Counter[str]]:
    """Oldest conversation first. Yields what each batch did, so that the caller can stop between two."""
    waiting = unreflected(rounds)
    oldest = waiting.values("thread").annotate(began=Min("at")).order_by("began").values_list("thread", flat=True)
    while thread_ids := list(oldest[:THREADS_AT_ONCE]):
        for thread in map(_thread, thread_ids):
            ordered = waiting.filter(thread=thread).select_related("author").order_by("index")
            while thread and (batch := list(ordered[:BATCH_ROUNDS])):
                yield _reflect_on_batch(thread, batch, built_in=built_in)


def _thread(thread_id: UUID) -> Thread | None:
    return Thread.objects.select_related("stream", "space__application").filter(id=thread_id).first()


def _reflect_on_batch(thread: Thread, rounds: Sequence[Round], *, built_in: bool) -> Counter[str]:
    messages = _with_context(thread, rounds)
    extraction = _extract(thread, rounds, messages, built_in=built_in)
    with transaction.atomic():
        # The extractor took its time: meanwhile rounds may have been erased, marked as errors or reflected on.
        list(Stream.objects.filter(id=thread.stream_id).select_for_update(no_key=True))
        standing = unreflected(Round.objects.filter(id__in=[round_.id for round_ in rounds]))
        round_ids = list(standing.select_for_update(no_key=True).values_list("id", flat=True))
        counts = _store(thread, extraction, _unchanged(messages, round_ids)) if round_ids else Counter()
        counts["rounds"] = Round.objects.filter(id__in=round_ids).update(reflected_at=timezone.now())
    return counts


def _with_context(thread: Thread, rounds: Sequence[Round]) -> list[Message]:
    said = thread.messages.select_related("round").order_by("sequence")
    messages = list(said.filter(round__in=rounds))
    if not messages or messages[0].sequence == 1:
        return messages
    before = said.filter(sequence__range=(messages[0].sequence - CONTEXT_MESSAGES, messages[0].sequence - 1))
    return [*before.exclude(round__outcome=Round.Outcome.ERROR), *messages]


def _extract(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], *, built_in: bool) -> Extraction:
    brief = briefing.brief_for(thread, rounds[0].author)
    if not (brief.kinds or brief.signal_kinds):
        return Extraction(method=BUILT_IN)
    utterances = [Utterance(role=each.role, text=each.content, at=each.at, speaker=each.speaker) for each in messages]
    failures = f"reflect-unusable:{rounds[0].id}"
    if built_in or not gateway.model_name() or cache.get(failures, 0) >= MOST_UNUSABLE_REPLIES:
        return extractor.extract_built_in(utterances, brief)
    brief = replace(brief, related=briefing.related_memories(thread, rounds[0].author, messages))
    try:
        return extractor.extract(utterances, brief, tenant_id=thread.space.tenant_id)
    except Unusable:
        cache.set(failures, cache.get(failures, 0) + 1, timeout=24 * 3600)
        raise


def _unchanged(messages: Sequence[Message], round_ids: Sequence[UUID]) -> dict[int, Message]:
    """By their place among those that the extractor read, the messages of these rounds that still say the same."""
    now = dict(Message.objects.filter(round__in=round_ids).values_list("id", "content"))
    return {place: message for place, message in enumerate(messages) if now.get(message.id) == message.content}


def _store(thread: Thread, extraction: Extraction, messages: dict[int, Message]) -> Counter[str]:
    counts = Counter(messages=len(messages))
    sources = MemorySource.objects.filter(message__in=messages.values())
    quoted = set(sources.values_list("message", "quote")) if extraction.memories else set()
    with open_ledger(thread.space) as ledger:
        for candidate in extraction.memories:
            if (message := messages.get(candidate.message)) and (message.id, candidate.quote) not in quoted:
                place = {"data_source": thread.stream.data_source, "method": extraction.method}
                counts[keeping.keep(ledger, candidate, message, **place)] += 1
        sharing.share_by_rule(ledger, ledger.memories.values())
    signals = [
        hooks.Foreseen(candidate, message)
        for candidate in extraction.signals
        if (message := messages.get(candidate.message)) and message.own
    ]
    memories = list(ledger.memories.values())
    hooks.reflected.send(Thread, space=thread.space, thread=thread, signals=signals, memories=memories)
    return counts
