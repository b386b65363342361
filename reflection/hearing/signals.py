"""Carries out the verdicts on signals. A wrong one loses a deadline, so in doubt a signal stays as it is."""

from collections.abc import Iterator, Sequence
from datetime import date

from django.db.models import QuerySet

from memory.conversations.models import Message
from memory.language.dates import find_dates, find_periods
from memory.memories.ledger import Ledger
from memory.memories.models import Memory
from reflection.extraction.candidates import SignalCandidate
from reflection.hearing.judging import Verdicts
from reflection.reader.model import Bearing
from reflection.signals import raising, sameness
from reflection.signals.models import Signal, SignalSource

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
    due = next((each.due for each in candidates if each.due), None)
    for judged, bearing in _in_order(verdicts, said, quote):
        # Of two flights to Austin, "my flight to Austin" is one.
        if judged.topic in settled or not (signal := _as_judged(judged).first()):
            continue
        source = SignalSource(signal=signal, message=message, quote=quote, at=said.at, speaker=said.speaker)
        same = 0 if due and signal.due and due != signal.due else bearing.same
        if signal.closed_as:
            new = [] if same + bearing.moved >= SAME_AS_DISMISSED else new
        elif bearing.done + bearing.ends >= CLOSES:
            raising.close(source, Status.DONE if bearing.done > bearing.ends else Status.CANCELLED)
            new, settled = [each for each in new if each.due and each.due != signal.due], [*settled, signal.topic]
            yield "closed"
        elif not is_placed and (bearing.moved >= MOVES or (same >= SAME and new and _is_here(signal, said))):
            source.due = due if same >= SAME else _moved_to(signal, said, quote)
            raising.mention_again(source, said.text, is_moved=same < SAME)
            new, is_placed = [], True
    for candidate in new:
        assert message
        raising.raise_signal(ledger, candidate, message, is_judged=verdicts.is_judged)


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
