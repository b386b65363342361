"""A series never goes stale, so it must end or move when later words end the memory of it."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from memory.identity.models import Space
from memory.language.dates import find_repeat
from memory.language.dates.repeats import gives_up, is_about_one_time
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.signals import raising, schedules
from reflection.signals.models import Signal, SignalSource


def follow_ending(space: Space, memory: Memory, signal: Signal) -> None:
    """Takes a live, locked signal that came from the same words as the superseded memory."""
    by = memory.superseded_by
    words = by.sources.filter(is_context=False).last() if by else None
    if not (by and words and signal.rule) or signal.at > words.at or is_about_one_time(words.quote):
        return
    said, said_at = _said_in(by), words.at.astimezone(space.owner.zone)
    # The same words may have been heard against the signal itself.
    if said.filter(signal=signal).exists() or _is_spared(memory, signal, said_at):
        return
    source = SignalSource(signal=signal, message=words.message, quote=words.quote, at=words.at, speaker=words.speaker)
    schedule = schedules.moved(signal, words.quote, said_at, to=None)
    repeat = find_repeat(words.quote, said_at)
    goes_on = (repeat.holds if repeat else schedule != signal.schedule) and not gives_up(words.quote)
    if goes_on and not said.filter(closes=False, signal__closed_as="").exclude(signal__rule="").exists():
        raising.mention_again(source, by.text, schedule, is_moved=True)
    else:
        raising.close(source, Signal.Status.CANCELLED)


def follow_return(memory: Memory) -> None:
    """Undoes what the words that had ended the memory did to its series."""
    ending = memory.history.filter(reason=MemoryChange.Reason.SUPERSEDED).order_by("version").last()
    if ending and ending.cause:
        own = _said_in(memory).exclude(signal__rule="").values("signal")
        sources = _said_in(ending.cause).filter(signal__in=own)
        raising.reopen_closed_by(sources)
        raising.drop_sources(sources.filter(signal__closed_as=""))


def _said_in(memory: Memory) -> QuerySet[SignalSource]:
    same = MemorySource.objects.filter(memory=memory, quote=OuterRef("quote"), at=OuterRef("at"), is_context=False)
    return SignalSource.objects.filter(Exists(same), signal__space=memory.space_id)


def _is_spared(memory: Memory, signal: Signal, said_at: datetime) -> bool:
    """Of "I live in Leeds and swim on Mondays", a move ends only the first part."""
    then = memory.sources.values("at")
    parts = Memory.objects.filter(space=memory.space_id, status=Memory.Status.ACCEPTED, sources__at__in=then)
    texts = parts.values_list("text", flat=True)
    return any(schedules.read(text, said_at, kind=signal.kind, due=None).rule == signal.rule for text in texts)
