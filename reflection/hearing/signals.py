"""Carries out the verdicts on signals. A wrong one loses a deadline, so in doubt a signal stays as it is."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime

from django.db.models import QuerySet

from memory.conversations.models import Message
from memory.language.dates import find_dates, find_periods
from memory.memories.ledger import Ledger
from memory.memories.models import Memory
from reflection.extraction.candidates import SignalCandidate
from reflection.hearing import series
from reflection.hearing.judging import Verdicts
from reflection.reader.model import Bearing
from reflection.signals import raising, sameness, schedules
from reflection.signals.models import Schedule, Signal, SignalSource

Status = Signal.Status

CLOSES, MOVES, SAME = 0.5, 0.6, 0.6
# What was dismissed should stay away, so less is asked.
SAME_AS_DISMISSED = 0.5


def apply(
    ledger: Ledger,
    said: Memory,
    quote: str,
    verdicts: Verdicts,
    candidates: Sequence[SignalCandidate] = (),
    message: Message | None = None,
) -> Iterator[str]:
    """Closes and moves signals, and raises those of the candidates that are new. Yields what happened."""
    if message and SignalSource.objects.filter(message=message, quote=quote, is_context=False).exists():
        return
    new, is_placed = list(candidates), False
    settled: list[list[int]] = []
    said_at = said.at.astimezone(ledger.space.owner.zone) if verdicts.signals else said.at
    days = {each: raising.schedule_of(each, said_at) for each in candidates}
    for judged, bearing in _in_order(verdicts, said, quote):
        # Of two flights to Austin, "my flight to Austin" is one.
        if judged.topic in settled or not (signal := _as_judged(judged).first()):
            continue
        source = SignalSource(signal=signal, message=message, quote=quote, at=said.at, speaker=said.speaker)
        schedule = _schedule_said(signal, days.values(), quote, said_at)
        same = bearing.same if schedules.agrees(signal, schedule) else 0
        has_new_days = series.gives_new_days(signal, quote, said_at)
        moved = bearing.moved + bearing.ends * has_new_days
        if new and not signal.rule and _is_another_task(signal, said.text, said_at):
            moved = 0
        if signal.closed_as:
            new = [] if same + bearing.moved >= SAME_AS_DISMISSED else new
        elif bearing.done + bearing.ends >= CLOSES and not has_new_days:
            if signal.rule:
                series.close(source, bearing, said_at)
            else:
                raising.close(source, Status.DONE if bearing.done > bearing.ends else Status.CANCELLED)
            new = [each for each in new if days[each].due and not (signal.due and schedules.agrees(signal, days[each]))]
            settled.append(signal.topic)
            yield "closed"
        elif is_placed:
            continue
        elif moved >= MOVES and signal.rule and message and (day := series.move_once(source, said_at)):
            once = SignalCandidate(kind=signal.kind, text=said.text, quote=quote, message=0, confidence=moved, due=day)
            new, is_placed = [once], True
        elif moved >= MOVES or (same >= SAME and new and _is_here(signal, said)):
            if same < SAME:
                schedule = schedules.moved(signal, quote, said_at, to=_moved_to(signal, said, quote))
            raising.mention_again(source, said.text, schedule, is_moved=same < SAME)
            new, is_placed = [], True
    for candidate in new:
        assert message
        raising.raise_signal(ledger, candidate, message, is_judged=verdicts.is_judged)


def _is_another_task(signal: Signal, text: str, said_at: datetime) -> bool:
    """With no word of moving, a first date for something that is put quite differently is a task of its own."""
    said, known = (sameness.read(each, due=None, said_at=said_at) for each in (text, signal.text))
    return not (signal.due or said.says_moved or known.topic <= said.topic)


def _schedule_said(signal: Signal, found: Iterable[Schedule], quote: str, said_at: datetime) -> Schedule:
    """Words that raise no signal themselves may still give a series its days."""
    routine = schedules.read(quote, said_at, kind=signal.kind, due=None) if signal.rule else Schedule()
    return routine if routine.rule else next((each for each in found if each.due), Schedule())


def _in_order(verdicts: Verdicts, said: Memory, quote: str) -> list[tuple[Signal, Bearing]]:
    """The surest topic comes first. Within it, the signal whose day is named, and otherwise the soonest."""
    meant = sorted((each for each in verdicts.signals if each[1].apart < 0.5), key=lambda each: each[1].apart)
    named = {day.date for day in find_dates(quote, said.at.astimezone(said.space.owner.zone))} if meant else set()
    topics = [signal.topic for signal, _bearing in meant]
    return sorted(
        meant, key=lambda each: (topics.index(each[0].topic), each[0].due not in named, each[0].due or date.max)
    )


def _as_judged(signal: Signal) -> QuerySet[Signal]:
    return (
        Signal.objects.filter(id=signal.id, version=signal.version)
        .select_related("space__owner")
        .select_for_update(of=["self"])
    )


def _is_here(signal: Signal, said: Memory) -> bool:
    return (signal.data_source, signal.project_id) == (said.data_source, said.project_id)


def _moved_to(signal: Signal, said: Memory, quote: str) -> date | None:
    """A move to "next month" names no day, and one to "four o'clock" leaves the day as it is."""
    said_at = said.at.astimezone(signal.space.owner.zone)
    if day := sameness.new_date(quote, said_at=said_at, old=signal.due):
        return day
    periods = find_periods(quote, said_at, prefer="future")
    return None if signal.due and any(each.start > signal.due for each in periods) else signal.due
