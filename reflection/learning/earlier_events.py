"""Finds the events in rounds that were reflected on before Daybook knew of events."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.db.models import QuerySet

from memory.conversations.models import Round
from memory.memories.models import Memory, MemorySource
from reflection.extraction.candidates import BUILT_IN, Extraction
from reflection.extraction.services import extract_built_in
from reflection.learning import briefing, reflecting, saving
from reflection.reader import loading

ROUNDS_AT_ONCE = 20


def unread() -> QuerySet[Round]:
    rounds = Round.objects.filter(read_for_events=False, reflected_at__isnull=False)
    return rounds.exclude(outcome=Round.Outcome.ERROR) if loading.is_ready() else Round.objects.none()


def read(rounds: QuerySet[Round]) -> Iterator[Counter[str]]:
    """It ends and revives nothing, and leaves alone the words that are a memory already. Yields each batch's counts."""
    waiting = unread().filter(id__in=rounds).select_related("thread__stream", "thread__space__application", "author")
    while first := waiting.defer("items").order_by("at", "index").first():
        batch = list(waiting.filter(thread=first.thread).defer("items").order_by("index")[:ROUNDS_AT_ONCE])
        messages, brief = reflecting.with_context(first.thread, batch), briefing.brief_for(first.thread, first.author)
        found = Extraction(method=BUILT_IN)
        if Memory.Kind.EVENT in brief.kinds:
            brief = replace(brief, kinds=(Memory.Kind.EVENT,), signal_kinds=())
            found = extract_built_in(reflecting.as_utterances(messages, batch), brief)
        known = set(MemorySource.objects.filter(message__in=messages, is_context=False).values_list("message", "quote"))
        new = [
            each
            for each in found.memories
            if not any(
                said == messages[each.message].id and (quote in each.quote or each.quote in quote)
                for said, quote in known
            )
        ]
        yield saving.save_events(first.thread, batch, messages, replace(found, memories=tuple(new), heard=()))
