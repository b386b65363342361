"""Finds the events in rounds that were reflected on before Daybook knew of events."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db import DatabaseError
from django.db.models import QuerySet

from memory.conversations.models import Message, Round, Thread
from memory.language.cues import CUES
from memory.language.folding import fold
from memory.memories import events, storing
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.extraction.services import extract_built_in
from reflection.learning import briefing, reflecting, saving
from reflection.reader import loading

logger = logging.getLogger(__name__)

ROUNDS_AT_ONCE = 20


def unread() -> QuerySet[Round]:
    rounds = Round.objects.filter(read_for_events=False, reflected_at__isnull=False)
    return rounds.exclude(outcome=Round.Outcome.ERROR) if loading.is_ready() else Round.objects.none()


def read(rounds: QuerySet[Round]) -> Iterator[Counter[str]]:
    """Yields each batch's counts."""
    waiting = unread().filter(id__in=rounds).select_related("thread__stream", "thread__space__application", "author")
    while first := waiting.defer("items").order_by("at", "index").first():
        batch = list(waiting.filter(thread=first.thread).defer("items").order_by("index")[:ROUNDS_AT_ONCE])
        try:
            counts = _read(first.thread, batch)
        except DatabaseError:
            raise
        except Exception:
            # They were learned from once, and must not hold up those behind them.
            logger.exception("Round %s and those after it could not be read for events.", batch[0].id)
            counts = Counter()
        for round_ in batch:
            Round.objects.filter(id=round_.id).update(read_for_events=True)
        yield counts


def _read(thread: Thread, rounds: Sequence[Round]) -> Counter[str]:
    """Words that are a memory already make no second one."""
    brief = briefing.brief_for(thread, rounds[0].author)
    if Memory.Kind.EVENT not in brief.kinds:
        return Counter()
    messages = reflecting.with_context(thread, rounds)
    brief = replace(brief, kinds=(Memory.Kind.EVENT,), signal_kinds=())
    found = extract_built_in(reflecting.as_utterances(messages, rounds), brief)
    known = list(MemorySource.objects.filter(message__in=messages, is_context=False).values_list("message", "quote"))

    def is_new(place: int, words: str) -> bool:
        return not any(said == messages[place].id and (quote in words or words in quote) for said, quote in known)

    for each in found.memories:
        _make_event(messages[each.message], each.quote)
    new = tuple(each for each in found.memories if is_new(each.message, each.quote))
    heard = tuple(each for each in found.heard if each.forgets or CUES["corrects"].search(fold(each.words)))
    return saving.save_events(thread, rounds, messages, replace(found, memories=new, heard=heard))


def _make_event(message: Message, quote: str) -> None:
    """These words were learned as another kind. A memory that has changed since is left as it is."""
    untouched = Memory.objects.filter(sources__message=message, sources__quote=quote, version=1, happened_on=None)
    untouched = untouched.filter(method=Memory.Method.BUILTIN, supersedes=None, doubts=None, category__muted=False)
    if not untouched.exists():
        return
    with open_ledger(message.space) as ledger:
        for memory in untouched.distinct():
            fields = events.following_edit(memory, {"kind": Memory.Kind.EVENT})
            fields.update(kind=Memory.Kind.EVENT, severity="", category=storing.find_category(ledger, "events"))
            ledger.change(memory, MemoryChange.Reason.LEARNED, **fields)
