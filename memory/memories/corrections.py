"""A correction ends what it corrects, for as long as it is in force itself."""

from typing import Any

from memory.language import statements
from memory.memories import matching
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange

Reason, Status = MemoryChange.Reason, Memory.Status

# A change that the judge finds at least this likely ends a memory. A less likely one can only doubt it.
ENDS = 0.65

_IN_FORCE_AGAIN = {"status": Status.ACCEPTED, "superseded_by": None, "ended_at": None}
_UNDOUBTED: dict[str, Any] = {"doubted_by": None, "doubt": 0}


def settle(ledger: Ledger, memory: Memory, *, reviewed: bool = False) -> None:
    """Applies corrections to and by a memory that has just come into force. Only a review lets it end another's."""
    if memory.doubted_by and memory.doubted_by.last_said_at < memory.last_said_at:
        lift_doubt(ledger, memory)
    if reviewed:
        for doubted in memory.doubts.filter(doubt__gte=ENDS):
            confirm_doubt(ledger, doubted, by=memory)
        hear_again(memory)
    earlier, later = (
        [other for other in others if not is_overruled(memory, other)]
        for others in matching.find_conflicts(ledger, memory)
    )
    disputed = [other for other in earlier + later if memory.own and other.author_id != memory.author_id]
    if disputed and not reviewed:
        ledger.change(memory, Reason.DISPUTED, cause=disputed[0], status=Status.PENDING, conflicts_with=disputed[0])
        return
    for other in dict.fromkeys(earlier + disputed):
        supersede(ledger, other, by=memory)
    if newer := [other for other in later if other not in disputed]:
        supersede(ledger, memory, by=newer[0])


def hear_again(memory: Memory) -> None:
    """Has the judge compare the memory with those around it, once the transaction is over."""
    memory.unheard = Memory.Unheard.NEW
    memory.save(update_fields=["unheard"])


def resolve(ledger: Ledger, memory: Memory, other: Memory) -> None:
    """Settles a conflict that the language model found between a new memory and one in force."""
    if memory.status not in (Status.ACCEPTED, Status.PENDING):
        return
    if memory.status == Status.PENDING or (memory.own and other.author_id != memory.author_id):
        ledger.change(memory, Reason.DISPUTED, cause=other, status=Status.PENDING, conflicts_with=other)
    elif other.last_said_at <= memory.last_said_at:
        supersede(ledger, other, by=memory)
    else:
        supersede(ledger, memory, by=other)


def supersede(ledger: Ledger, memory: Memory, *, by: Memory) -> None:
    ended_at = by.at if by.at >= memory.last_said_at else max(by.last_said_at, memory.last_said_at)
    ended = {"status": Status.SUPERSEDED, "superseded_by": by, "ended_at": ended_at}
    ledger.change(memory, Reason.SUPERSEDED, cause=by, **ended, **_UNDOUBTED)
    # Whoever was given the old memory must be given the new one.
    wider: dict[str, Any] = {"data_source": ""} if by.data_source not in ("", memory.data_source) else {}
    if wider := wider | ({"project": None} if by.project_id not in (None, memory.project_id) else {}):
        ledger.change(by, Reason.WIDENED, cause=memory, **wider)


def confirm_doubt(ledger: Ledger, memory: Memory, *, by: Memory) -> None:
    """Someone says that a doubted memory has changed. The judge then sees whether a part of it still holds."""
    supersede(ledger, memory, by=by)
    hear_again(memory)


def doubt(ledger: Ledger, memory: Memory, *, by: Memory, chance: float) -> None:
    """The memory stays in force, and is given with the later words. Of two doubts, the stronger stands."""
    if chance >= memory.doubt and memory.doubted_by_id != by.id and not is_overruled(memory, by):
        ledger.change(memory, Reason.DOUBTED, cause=by, doubted_by=by, doubt=chance)


def uphold(ledger: Ledger, memory: Memory) -> None:
    """Someone says that a doubted memory still holds, so the same words never doubt or end it again."""
    ledger.change(memory, Reason.UPHELD, cause=memory.doubted_by, **_UNDOUBTED)


def lift_doubt(ledger: Ledger, memory: Memory) -> None:
    ledger.change(memory, Reason.UNDOUBTED, cause=memory.doubted_by, **_UNDOUBTED)


def overrule(ledger: Ledger, memory: Memory) -> None:
    """Someone says that the memory and its correction both hold, so neither ends the other again."""
    ledger.change(memory, Reason.RESTORED, cause=memory.superseded_by, **_IN_FORCE_AGAIN)


def reconsider(ledger: Ledger, memory: Memory, *, old_text: str) -> None:
    """Settles an edited memory again. What a model or a person had it end stays ended while it is in force."""
    old, new = statements.read(old_text), statements.read(memory.text)
    for doubted in [*memory.doubts.all(), *([memory] if memory.doubted_by_id else [])]:
        lift_doubt(ledger, doubted)
    for other in _ended_by(memory):
        ended = statements.read(other.text)
        is_spared = statements.corrects(old, ended) and not statements.corrects(new, ended)
        if is_spared or memory.status != Status.ACCEPTED:
            _reinstate(ledger, other, cause=memory)
    memory.refresh_from_db()
    if memory.status == Status.ACCEPTED:
        settle(ledger, memory)


def take_out_of_force(ledger: Ledger, memory: Memory, *, status: str, reason: str) -> None:
    """The memories that this one had ended come back, and its doubts are lifted."""
    ledger.change(memory, reason, status=status, superseded_by=None, ended_at=None, conflicts_with=None, **_UNDOUBTED)
    for other in memory.doubts.all():
        lift_doubt(ledger, other)
    for other in _ended_by(memory):
        _reinstate(ledger, other, cause=memory)


def bring_back(ledger: Ledger, memory: Memory) -> None:
    """Restores a trashed or rejected memory. One that was never accepted goes back to waiting."""
    before = memory.history.exclude(status__in=[Status.TRASHED, Status.REJECTED]).order_by("version").last()
    waits = before is not None and before.status == Status.PENDING
    ledger.change(memory, Reason.RESTORED, status=Status.PENDING if waits else Status.ACCEPTED)
    hear_again(memory)
    if not waits:
        settle(ledger, memory)


def is_overruled(memory: Memory, other: Memory) -> bool:
    pair = (memory, other)
    verdicts = MemoryChange.objects.filter(reason__in=[Reason.RESTORED, Reason.UPHELD])
    return verdicts.filter(memory__in=pair, cause__in=pair).exists()


def _ended_by(correction: Memory) -> list[Memory]:
    return list(correction.supersedes.filter(status=Status.SUPERSEDED).order_by("-at"))


def _reinstate(ledger: Ledger, memory: Memory, *, cause: Memory) -> None:
    """Puts a memory back in force, unless it has been said anew or something else corrects it too."""
    if twin := matching.find_twin(ledger, memory):
        supersede(ledger, memory, by=twin)
        return
    ledger.change(memory, Reason.REINSTATED, cause=cause, **_IN_FORCE_AGAIN)
    hear_again(memory)
    settle(ledger, memory)
