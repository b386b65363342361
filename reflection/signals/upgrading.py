"""After an upgrade, this job reads spans and repeats from the signals and facts that were stored without them."""

from collections import deque
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef

from memory.core.batching import for_a_moment
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs.definitions import Run
from memory.language.dates import find_deadline, find_repeat
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemorySource
from memory.memories.services import IN_FORCE
from reflection.rules.models import policies_for
from reflection.signals import raising, schedules
from reflection.signals.models import Signal, SignalSource, UnscheduledFact

JOB = "schedule-signals"
BATCH = 200


def count_owed(actor: Actor) -> int:
    return access.readable(actor, Signal).filter(unscheduled=True).count() + (
        access.readable(actor, UnscheduledFact).count()
    )


def spaces_owed(forced: bool) -> Iterable[UUID]:
    signals = Signal.objects.filter(unscheduled=True).values_list("space", flat=True)
    return signals.union(UnscheduledFact.objects.values_list("memory__space", flat=True))


def schedule_some(run: Run) -> bool:
    signals = Signal.objects.filter(space=UUID(run.unit), unscheduled=True)
    facts = UnscheduledFact.objects.filter(memory__space=UUID(run.unit))
    # Signals go first, so that a fact finds the series that is already there.
    ids = [
        *signals.values_list("id", flat=True)[:BATCH],
        *facts.order_by("memory__at").values_list("id", flat=True)[:BATCH],
    ]
    waiting = deque(ids[:BATCH])
    while waiting and (space := Space.objects.filter(id=run.unit).first()):
        with open_ledger(space):
            for row in for_a_moment(waiting):
                if signal := signals.filter(id=row).select_for_update().first():
                    run.counts["signals"] += _fill_in(space, signal)
                elif fact := facts.filter(id=row).first():
                    run.counts["facts"] += _raise_from(space, fact.memory_id)
                    fact.delete()
    return signals.exists() or facts.exists()


def _fill_in(space: Space, signal: Signal) -> bool:
    Signal.objects.filter(id=signal.id).update(unscheduled=False)
    said_at = signal.at.astimezone(space.owner.zone)
    schedule = schedules.read(signal.text, said_at, kind=signal.kind, due=signal.due)
    found = find_deadline(signal.text, said_at)
    # A date that isn't the one in its words was set by someone.
    is_as_read = signal.due in (None, schedule.due, found and found.date) and not (signal.rule or signal.until)
    if signal.closed_as or not is_as_read or schedule == signal.schedule or (schedule.rule and _has_ended(signal)):
        return False
    signal.schedule, signal.unscheduled, signal.version = schedule, False, signal.version + 1
    raising.save(signal, space.owner.zone)
    signal.sources.filter(at=signal.at, closes=False, is_context=False).update(**vars(schedule))
    return True


def _has_ended(signal: Signal) -> bool:
    ended = MemorySource.objects.filter(memory__space=signal.space_id, memory__status=Memory.Status.SUPERSEDED)
    return signal.sources.filter(Exists(ended.filter(quote=OuterRef("quote"), at=OuterRef("at")))).exists()


def _raise_from(space: Space, memory_id: UUID) -> bool:
    memory = Memory.objects.filter(IN_FORCE, id=memory_id).first()
    words = memory.sources.filter(is_context=False).last() if memory else None
    if not (memory and words) or any(policy.learn_kinds == [] for policy in policies_for(space, memory.data_source)):
        return False
    repeat = find_repeat(memory.text, words.at.astimezone(space.owner.zone))
    known = SignalSource.objects.filter(signal__space=space, quote=words.quote, at=words.at)
    if not (repeat and repeat.is_appointment) or known.exists():
        return False
    said = Signal(space=space, kind=Signal.Kind.REMINDER, text=memory.text, at=words.at)
    said.data_source, said.project_id = memory.data_source, memory.project_id
    said.schedule = schedules.series(repeat.recurrence, repeat.first)
    source = SignalSource(message=words.message, quote=words.quote, at=words.at, speaker=words.speaker)
    raising.store(said, source, is_judged=True)
    return True
