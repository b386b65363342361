"""Reflects on a conversation's rounds, a batch at a time."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import Func, IntegerField, Min, OuterRef, QuerySet, Subquery
from django.utils import timezone

from memory.ai.llm import gateway
from memory.ai.llm.errors import ModelError, Outage, Unusable
from memory.conversations.models import Message, Round, Thread
from memory.core import disk, valkey
from reflection.extraction import services as extractor
from reflection.extraction.candidates import BUILT_IN, Extraction, Utterance
from reflection.learning import briefing, saving
from reflection.learning.backlog import unreflected

logger = logging.getLogger(__name__)

BATCH_ROUNDS = 40
# This counts only what users said. A slice can end only between batches.
BATCH_BYTES = 24_000
THREADS_AT_ONCE = 200
# Earlier messages show what is being answered, or that a role-play is under way.
CONTEXT_MESSAGES = 4
# After so many unusable replies for one batch, the built-in method reads it, so that it holds up nothing else.
MOST_UNUSABLE_REPLIES = 3
# The pause before a round that failed is read again doubles from 2 seconds this often, to about an hour.
MOST_DOUBLINGS = 12


def reflect_on(rounds: QuerySet[Round], *, built_in: bool = False) -> Iterator[tuple[Thread, Counter[str]]]:
    """Takes live conversations first, then by age. Yields each batch's counts, so that the caller can stop between two.

    A round that can't be learned from is counted as "failed", and stays unreflected.
    """
    failed: set[UUID] = set()
    while True:
        page = list(_threads_of(unreflected(rounds).exclude(id__in=failed))[:THREADS_AT_ONCE])
        for thread in page:
            for counts in _reflect_on_thread(thread, unreflected(rounds), failed, built_in=built_in):
                yield thread, counts
        if len(page) < THREADS_AT_ONCE:
            return


def _threads_of(rounds: QuerySet[Round]) -> QuerySet[Thread]:
    threads = Thread.objects.filter(rounds__in=rounds).select_related("stream", "space__application")
    return threads.annotate(began=Min("rounds__at")).order_by("stream__imported", "began")


def _reflect_on_thread(
    thread: Thread, waiting: QuerySet[Round], failed: set[UUID], *, built_in: bool
) -> Iterator[Counter[str]]:
    said = Message.objects.filter(round=OuterRef("id"), role=Message.Role.USER)
    size = said.values(size=Func("content", template="SUM(octet_length(%(expressions)s))", output_field=IntegerField()))
    in_order = waiting.filter(thread=thread).select_related("author").defer("items").order_by("index")
    while page := list(in_order.exclude(id__in=failed).annotate(size=Subquery(size))[:BATCH_ROUNDS]):
        batch, done = _first_batch(page, [round_.size or 0 for round_ in page]), 0
        for counts in _reflect_or_isolate(thread, batch, failed, built_in=built_in):
            done += counts["rounds"]
            yield counts
        if done == len(page) < BATCH_ROUNDS:
            return


def _first_batch(rounds: Sequence[Round], sizes: Sequence[int]) -> Sequence[Round]:
    """A round that failed before is read alone."""
    for count in range(1, len(rounds)):
        if rounds[0].reflection_failures or rounds[count].reflection_failures or sum(sizes[: count + 1]) > BATCH_BYTES:
            return rounds[:count]
    return rounds


def _reflect_or_isolate(
    thread: Thread, rounds: Sequence[Round], failed: set[UUID], *, built_in: bool
) -> Iterator[Counter[str]]:
    """When a batch fails, its rounds are read one by one, so that only those at fault are held back."""
    try:
        messages = with_context(thread, rounds)
        counts = saving.save(thread, rounds, messages, _extract(thread, rounds, messages, built_in=built_in))
    except Exception as error:
        if not _may_be_at_fault(thread, rounds, error):
            raise
        if len(rounds) > 1:
            for round_ in rounds:
                yield from _reflect_or_isolate(thread, [round_], failed, built_in=built_in)
            return
        counts = Counter(failed=_hold_back(rounds[0]))
        failed.add(rounds[0].id)
        logger.exception("Round %s could not be learned from.", rounds[0].id)
    yield counts


def _may_be_at_fault(thread: Thread, rounds: Sequence[Round], error: Exception) -> bool:
    """An outage is blamed on rounds only from their second attempt on, and if the model answers something else."""
    if not isinstance(error, Outage):
        return not (isinstance(error, ModelError) or disk.is_to_blame(error))
    if rounds[0].reflect_after is None:
        for round_ in rounds:
            Round.objects.filter(id=round_.id).update(reflect_after=timezone.now())
        return False
    try:
        gateway.ping(tenant_id=thread.space.tenant_id)
    except ModelError:
        return False
    return True


def _hold_back(round_: Round) -> int:
    failures = min(round_.reflection_failures + 1, MOST_DOUBLINGS)
    again = timezone.now() + timedelta(seconds=2**failures)
    return unreflected(Round.objects.filter(id=round_.id)).update(reflection_failures=failures, reflect_after=again)


def with_context(thread: Thread, rounds: Sequence[Round]) -> list[Message]:
    by_id = {round_.id: round_ for round_ in rounds}
    said = thread.messages.defer("tool_calls").order_by("sequence")
    messages = list(said.filter(round__in=by_id))
    for message in messages:
        message.round = by_id[message.round_id]
    if not messages or (first := messages[0].sequence) == 1:
        return messages
    before = said.filter(sequence__range=(first - CONTEXT_MESSAGES, first - 1), round__reflection_failures=0)
    return [*before.exclude(round__outcome=Round.Outcome.ERROR), *messages]


def as_utterances(messages: Sequence[Message], rounds: Sequence[Round]) -> list[Utterance]:
    new = {round_.id for round_ in rounds}
    return [
        Utterance(role=each.role, text=each.content, at=each.at, speaker=each.speaker, is_new=each.round_id in new)
        for each in messages
    ]


def _extract(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], *, built_in: bool) -> Extraction:
    brief = briefing.brief_for(thread, rounds[0].author)
    if not (brief.kinds or brief.signal_kinds):
        return Extraction(method=BUILT_IN)
    utterances = as_utterances(messages, rounds)
    if built_in or not gateway.model_name():
        return extractor.extract_built_in(utterances, brief)
    key, uncounted = f"reflect-unusable:{rounds[0].id}", "unusable replies go uncounted"
    unusable = valkey.attempt(lambda: cache.get(key), otherwise=uncounted) or 0
    if unusable >= MOST_UNUSABLE_REPLIES:
        return extractor.extract_built_in(utterances, brief)
    brief = replace(brief, related=briefing.related_memories(thread, rounds[0].author, messages))
    try:
        return extractor.extract(utterances, brief, tenant_id=thread.space.tenant_id)
    except Unusable:
        valkey.attempt(lambda: cache.set(key, unusable + 1, timeout=24 * 3600), otherwise=uncounted)
        raise
