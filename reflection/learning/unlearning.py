"""Takes back what was learned from rounds that turn out to be errors, or are deleted with all that they taught."""

from collections.abc import Iterator

from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.conversations.models import Round
from memory.erasure import derived_notes
from memory.erasure.memories import erase_exactly
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs import runner
from memory.memories import corrections, matching, sharing
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from memory.notes.models import Note
from reflection.learning import backlog

Reason, Status = MemoryChange.Reason, Memory.Status


def withdraw(actor: Actor, round_: Round) -> None:
    rounds = Round.objects.filter(id=round_.id)
    with open_ledger(round_.space, actor) as ledger:
        _trash(actor, ledger, _learned_only_from(rounds), Reason.ROUND_FAILED)
        _weaken(ledger, rounds, Reason.ROUND_FAILED)


def reinstate(actor: Actor, round_: Round) -> None:
    """Memories come back as they were. Reflecting on the round again then gives back its restatements."""
    rounds = Round.objects.filter(id=round_.id)
    rounds.update(reflected_at=None)
    with open_ledger(round_.space, actor):
        _bring_back(actor, _learned_only_from(rounds))
        _bring_back(actor, _copies_of(actor, _learned_only_from(rounds)))
    # A reflection that is under way doesn't know that some of what it stored was taken back.
    rounds.update(reflect_after=timezone.now())
    runner.wake(backlog.JOB, round_.space_id)


def count_learned(actor: Actor, rounds: QuerySet[Round]) -> dict[type[Model], int]:
    """Counts what `erase_learned` would erase, with the notes that were made from it."""
    learned = _learned_only_from(rounds)
    copies = _copies_of(actor, learned)
    spaces = (*_by_space(learned), *_by_space(copies))
    notes = {note_id for space, there in spaces for note_id in derived_notes.made_from(actor, space, there)}
    return {Memory: learned.count() + copies.count(), Note: len(notes)}


def trash_learned(actor: Actor, rounds: QuerySet[Round]) -> int:
    """No quote is lost, so a memory that was also said elsewhere only counts as said less often."""
    trashed = 0
    for space in Space.objects.filter(id__in=rounds.values("space")).order_by("kind", "id"):
        with open_ledger(space, actor) as ledger:
            here = rounds.filter(space=space)
            ids = set(_learned_only_from(here).values_list("id", flat=True))
            for memory in _each(Memory.objects.filter(id__in=_sources_in(here).values("memory")).exclude(id__in=ids)):
                if (left := memory.times_said - _sources_in(here).filter(memory=memory).count()) > 0:
                    ledger.change(memory, Reason.SOURCE_ERASED, times_said=left)
                else:
                    ids.add(memory.id)
            trashed += _trash(actor, ledger, Memory.objects.filter(id__in=ids), Reason.TRASHED)
    return trashed


def erase_learned(actor: Actor, rounds: QuerySet[Round]) -> int:
    """A memory that was also said elsewhere stays, without these rounds' quotes."""
    erased = 0
    for space in Space.objects.filter(id__in=rounds.values("space")).order_by("kind", "id"):
        with open_ledger(space, actor) as ledger:
            here = rounds.filter(space=space)
            _weaken(ledger, here, Reason.SOURCE_ERASED)
            learned = _learned_only_from(here)
            erased += (erase_exactly(actor, _copies_of(actor, learned)) + erase_exactly(actor, learned)).total()
    return erased


def _learned_only_from(rounds: QuerySet[Round]) -> QuerySet[Memory]:
    elsewhere = MemorySource.objects.filter(~Q(message__round__in=rounds) | Q(message=None), memory=OuterRef("id"))
    # An answer holds its question's words, so it goes with either.
    asked_here = _sources_in(rounds).filter(memory=OuterRef("id"), is_context=True)
    from_here = Memory.objects.filter(id__in=_sources_in(rounds).values("memory"))
    return from_here.filter(~Exists(elsewhere.filter(is_context=False)) | Exists(asked_here))


def _sources_in(rounds: QuerySet[Round]) -> QuerySet[MemorySource]:
    return MemorySource.objects.filter(message__round__in=rounds)


def _copies_of(actor: Actor, memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return access.writable(actor, Memory).filter(shared_from__in=memories, times_said=1)


def _each(memories: QuerySet[Memory]) -> Iterator[Memory]:
    """Reads each memory only when it is needed, since changing one can change another."""
    for memory_id in list(memories.order_by("at").values_list("id", flat=True)):
        yield Memory.objects.get(id=memory_id)


def _by_space(memories: QuerySet[Memory]) -> Iterator[tuple[Space, QuerySet[Memory]]]:
    for space in Space.objects.filter(id__in=memories.values("space")).order_by("id"):
        yield space, memories.filter(space=space)


def _trash(actor: Actor, ledger: Ledger, memories: QuerySet[Memory], reason: str) -> int:
    live = memories.exclude(status__in=[Status.TRASHED, Status.REJECTED])
    count = live.count()
    for memory in _each(live):
        corrections.take_out_of_force(ledger, memory, status=Status.TRASHED, reason=reason)
        sharing.withdraw_copies(actor, memory, reason=reason)
    return count


def _weaken(ledger: Ledger, rounds: QuerySet[Round], reason: str) -> None:
    also_said = Memory.objects.filter(id__in=_sources_in(rounds).values("memory"))
    for memory in _each(also_said.exclude(id__in=_learned_only_from(rounds))):
        lost = _sources_in(rounds).filter(memory=memory).delete()[0]
        times = list(memory.sources.filter(is_context=False).values_list("at", flat=True))
        ledger.change(memory, reason, times_said=max(memory.times_said - lost, 1), at=times[0], restated_at=times[-1])


def _bring_back(actor: Actor, memories: QuerySet[Memory]) -> None:
    withdrawn = memories.filter(
        status=Status.TRASHED, history__version=F("version"), history__reason=Reason.ROUND_FAILED
    )
    for space, there in _by_space(withdrawn):
        with open_ledger(space, actor) as ledger:
            for memory in _each(there):
                if not matching.find_twin(ledger, memory):
                    corrections.bring_back(ledger, memory)
