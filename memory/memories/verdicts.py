"""These services carry out what people decide about a memory. Each can be repeated without harm."""

from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.memories import corrections, events, sharing, suppression
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange
from memory.memories.services import apply_edit, editing, refuse_twin

Reason, Status = MemoryChange.Reason, Memory.Status


def accept_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    with editing(actor, memory_id) as (ledger, memory):
        access.require_reviewer(actor, ledger.space)
        if memory.status in (Status.TRASHED, Status.REJECTED):
            _bring_back(ledger, memory)
        if memory.status == Status.PENDING:
            _accept(ledger, memory)
    return memory


def uphold_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    """A doubted memory still holds. Later words that wait for review go on waiting, but no longer against it."""
    with editing(actor, memory_id) as (ledger, memory):
        access.require_reviewer(actor, ledger.space)
        if later := memory.doubted_by:
            corrections.uphold(ledger, memory)
            if later.conflicts_with_id == memory.id:
                ledger.change(later, Reason.UNDOUBTED, cause=memory, conflicts_with=None)
    return memory


def end_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    """A doubted memory has changed, so the later words come into force and supersede it."""
    with editing(actor, memory_id) as (ledger, memory):
        access.require_reviewer(actor, ledger.space)
        if memory.status == Status.SUPERSEDED:
            return memory
        if not (later := memory.doubted_by):
            raise Conflict(_("No later words doubt this memory. Edit it, or move it to the trash."))
        if later.status == Status.PENDING:
            _accept(ledger, later)
            memory.refresh_from_db()  # Accepting may have ended it.
        if memory.status != Status.SUPERSEDED:
            corrections.confirm_doubt(ledger, memory, by=later)
    return memory


def reject_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    """A rejected memory is never learned again, and the copies that were shared of it are withdrawn."""
    with editing(actor, memory_id) as (ledger, memory):
        if memory.status != Status.REJECTED:
            suppression.suppress(memory)
            corrections.take_out_of_force(ledger, memory, status=Status.REJECTED, reason=Reason.REJECTED)
            sharing.withdraw_copies(actor, memory, reason=Reason.TRASHED)
    return memory


def trash_memory(actor: Actor, *, memory_id: Reference) -> None:
    with editing(actor, memory_id) as (ledger, memory):
        if memory.status not in (Status.TRASHED, Status.REJECTED):
            corrections.take_out_of_force(ledger, memory, status=Status.TRASHED, reason=Reason.TRASHED)


def restore_memory(actor: Actor, *, memory_id: Reference, version: int | None = None) -> Memory:
    """Undoes trashing, rejection, a mistaken correction or a late stage. `version` also restores what it said."""
    with editing(actor, memory_id) as (ledger, memory):
        if version is not None:
            _restore_text(ledger, memory, version)
        if memory.status in (Status.TRASHED, Status.REJECTED):
            _bring_back(ledger, memory)
        elif memory.status == Status.SUPERSEDED:
            refuse_twin(ledger, memory)
            corrections.overrule(ledger, memory)
        if memory.stage != Memory.Stage.ACTIVE:
            ledger.change(memory, Reason.RESTORED, stage=Memory.Stage.ACTIVE, touched_at=timezone.now())
    return memory


def keep_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    return _set_kept(actor, memory_id, kept=True)


def unkeep_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    return _set_kept(actor, memory_id, kept=False)


def _set_kept(actor: Actor, memory_id: Reference, *, kept: bool) -> Memory:
    with editing(actor, memory_id) as (ledger, memory):
        if memory.kept != kept:
            ledger.change(memory, Reason.KEPT if kept else Reason.UNKEPT, kept=kept)
    return memory


def _accept(ledger: Ledger, memory: Memory) -> None:
    contested = memory.conflicts_with
    ledger.change(memory, Reason.ACCEPTED, status=Status.ACCEPTED, conflicts_with=None)
    if contested and contested.status == Status.ACCEPTED:
        corrections.supersede(ledger, contested, by=memory)
    corrections.settle(ledger, memory, reviewed=True)
    sharing.share_by_rule(ledger, [memory])


def _bring_back(ledger: Ledger, memory: Memory) -> None:
    refuse_twin(ledger, memory)
    if memory.status == Status.REJECTED:
        suppression.unsuppress(memory)
    corrections.bring_back(ledger, memory)


def _restore_text(ledger: Ledger, memory: Memory, version: int) -> None:
    if not (then := memory.history.filter(version=version).first()):
        raise Conflict(_("This memory has no such version."))
    if changes := events.as_it_was(memory, then) | ({"text": then.text} if then.text != memory.text else {}):
        apply_edit(ledger, memory, changes, reason=Reason.RESTORED)
