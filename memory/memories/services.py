"""These services read, write and edit memories."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core import disk
from memory.core.errors import Conflict, Invalid, TooLarge
from memory.core.validators import Metadata, check_choice, check_metadata, check_name, check_storable
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.spaces.projects import get_project
from memory.language.masking import mask_by_shape, mask_secrets, masked_metadata
from memory.memories import corrections, doubts, events, hooks, matching, sharing, storing
from memory.memories.events import Amount
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource

Reason, Status = MemoryChange.Reason, Memory.Status

IN_FORCE = Q(status=Status.ACCEPTED) & ~Q(stage=Memory.Stage.PRUNED)


def all_memories(actor: Actor) -> QuerySet[Memory]:
    return access.readable(actor, Memory).select_related("category", "author").order_by("-at", "-created_at", "id")


def list_memories(
    actor: Actor,
    *,
    space: Reference | None = None,
    kind: str = "",
    stage: str = "",
    status: str = "",
    category: str = "",
    project: Reference | None = None,
    data_source: str = "",
    speaker: str = "",
    doubted: bool | None = None,
    as_of: datetime | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    metadata: Metadata | None = None,
    about: UUID | None = None,
) -> QuerySet[Memory]:
    """Lists the memories in force, newest first. Other statuses, and pruned memories, come only when asked for.

    With `as_of` it lists those that were in force at that moment, whatever has ended or pruned them since.
    A Dream result stands for its sources, unless `stage` or `doubted` asks for them.
    """
    if since and until and since > until:
        raise Invalid("until", _("May not be before since."))
    given = {
        "space": space and access.readable_space(actor, space),
        "project": project and get_project(actor, project=project),
        "kind": kind and check_choice("kind", kind, Memory.Kind.values),
        "stage": stage and check_choice("stage", stage, Memory.Stage.values),
        "status": check_choice("status", status, Status.values) if status else None if as_of else Status.ACCEPTED,
        "category__name__iexact": check_storable("category", category),
        "data_source": check_storable("data_source", data_source),
        "speaker": check_storable("speaker", speaker),
        "at__gte": since,
        "at__lte": until,
        "metadata__contains": metadata and check_metadata("metadata", metadata),
    }
    memories = all_memories(actor).filter(**{name: value for name, value in given.items() if value})
    if about:
        mentioning = Memory.objects.filter(mentions__entity=about)
        memories = memories.filter(Q(id__in=mentioning) | Q(id__in=mentioning.values("distilled_into")))
    if as_of:
        ended_since = Q(status=Status.SUPERSEDED, ended_at__gt=as_of)
        memories = memories.filter(Q(status=Status.ACCEPTED) | ended_since, at__lte=as_of)
    elif not stage:
        memories = memories.exclude(stage=Memory.Stage.PRUNED)
    if not (stage or doubted):
        memories = without_merged(memories)
    memories = doubts.with_doubts(memories, as_of=as_of)
    if doubted is not None:
        is_doubted = Q(doubted_by__isnull=False) & (Q(later_words__isnull=False) if as_of else Q())
        memories = memories.filter(is_doubted if doubted else ~is_doubted)
    return memories.prefetch_related("sources", "distilled_from__sources", "mentions", "distilled_from__mentions")


def without_merged(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Leaves out the sources of each Dream result that is itself among the memories."""
    return memories.filter(~Exists(memories.filter(id=OuterRef("distilled_into"))))


def get_memory(actor: Actor, *, memory_id: Reference) -> Memory:
    return access.get(all_memories(actor), memory_id)


def list_history(actor: Actor, *, memory_id: Reference) -> QuerySet[MemoryChange]:
    return get_memory(actor, memory_id=memory_id).history.select_related("user", "cause").order_by("-version")


def create_memory(
    actor: Actor,
    *,
    text: str,
    kind: str | None = None,
    category: str | None = None,
    space: Reference | None = None,
    project: Reference | None = None,
    data_source: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    severity: str | None = None,
    speaker: str = "",
    own: bool = True,
    override: bool = False,
    happened_on: date | None = None,
    amount: Amount | None = None,
) -> Memory:
    """A restatement gives back the memory that it restates, a rejected one too.

    With `override`, a person stores a statement although it was rejected or erased.
    """
    home = access.writable_space(actor, space)
    if override:
        access.require_person(actor)
    written, text = text, _check_statement(text)
    kind = kind or (Memory.Kind.EVENT if happened_on or amount else hooks.guess_kind(text))
    check_choice("kind", kind, Memory.Kind.values)
    memory = Memory(
        space=home,
        author=actor.user,
        speaker=check_name("speaker", speaker, blank=True),
        own=own,
        text=text,
        kind=kind,
        severity=_check_severity(severity, kind, text),
        project=get_project(actor, project=project) if project else None,
        data_source=check_name("data_source", data_source or "", blank=True),
        metadata=masked_metadata("metadata", metadata),
        unheard=Memory.Unheard.NEW,
        **events.checked_details(kind, happened_on, amount),
    )
    if memory.project and not home.is_personal and memory.project.space_id != home.id:
        raise Invalid("project", _("Must be a project of the same space."))
    category = _check_category(category) if category else ""
    with open_ledger(home, actor) as ledger:
        memory.at = at or timezone.now()
        sources = [MemorySource(quote=text, at=memory.at, speaker=speaker)]
        stored = storing.store(
            ledger,
            memory,
            sources,
            reason=Reason.WRITTEN,
            category=category,
            other_wordings=[mask_by_shape(written.strip())],  # The first release's tombstones hash this.
            despite_suppression=override,
        ) or matching.find_rejected_twin(ledger, memory)
        if stored is None:
            raise Conflict(_("This was rejected or erased earlier, so it isn't stored again."), code="buried")
        sharing.share_by_rule(ledger, [stored])
    return stored


def update_memory(
    actor: Actor,
    *,
    memory_id: Reference,
    text: str | None = None,
    kind: str | None = None,
    category: str | None = None,
    severity: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    version: int | None = None,
    happened_on: date | None = None,
    amount: Amount | None = None,
    drop_amount: bool = False,
) -> Memory:
    with editing(actor, memory_id) as (ledger, memory):
        if version not in (None, memory.version):
            raise Conflict(_("Someone changed this memory since you read it."), details={"version": memory.version})
        if memory.status in (Status.TRASHED, Status.REJECTED):
            raise Conflict(_("Restore this memory before you edit it."))
        if version is None and text is not None and not ledger.space.is_personal:
            raise Invalid("version", _("Required in a shared space, so that nobody's change is overwritten unseen."))
        new: dict[str, Any] = {
            "text": memory.text if text is None else _check_statement(text),
            "kind": memory.kind if kind is None else check_choice("kind", kind, Memory.Kind.values),
            "metadata": memory.metadata if metadata is None else masked_metadata("metadata", metadata),
        }
        if severity or new["kind"] != memory.kind:
            new["severity"] = _check_severity(severity, new["kind"], new["text"])
        if category is not None:
            new["category"] = storing.find_category(ledger, _check_category(category))
        changes = {name: value for name, value in new.items() if value != getattr(memory, name)}
        details = events.checked_details(new["kind"], happened_on, amount)
        if drop_amount:
            details |= {"amount": None, "unit": ""}
        if changes or any(value != getattr(memory, name) for name, value in details.items()):
            apply_edit(ledger, memory, changes | details)
    return memory


def mark_recalled(memory_ids: Iterable[UUID]) -> None:
    """Counts a use. It never waits: a memory that is being changed just now misses this one."""
    free = Memory.objects.filter(id__in=memory_ids).select_for_update(skip_locked=True, no_key=True)
    now = timezone.now()
    with disk.skipped_if_full(), transaction.atomic():
        used = Memory.objects.filter(id__in=free.values("id"))
        used.update(times_recalled=F("times_recalled") + 1, recalled_at=now, touched_at=now)


@contextmanager
def editing(actor: Actor, memory_id: Reference) -> Iterator[tuple[Ledger, Memory]]:
    """Checks the actor's right, and reads the memory under its space's lock."""
    space = access.get_writable(actor, Memory, memory_id).space
    with open_ledger(space, actor) as ledger:
        yield ledger, get_memory(actor, memory_id=memory_id)


def refuse_twin(ledger: Ledger, memory: Memory) -> None:
    if twin := matching.find_twin(ledger, memory):
        raise Conflict(_("Another memory already says this."), code="twin", details={"id": twin.id})


def apply_edit(ledger: Ledger, memory: Memory, changes: dict[str, Any], *, reason: str = Reason.EDITED) -> None:
    """A new text is checked like a new memory, and gives back what only the old text corrected."""
    old_text, reworded = memory.text, "text" in changes
    by_agent = ledger.actor and not ledger.actor.is_person
    if reworded and by_agent and memory.status == Status.ACCEPTED and ledger.space.policy.hold_for_review:
        changes = changes | {"status": Status.PENDING}
    if reworded:
        changes = changes | {"unheard": Memory.Unheard.NEW}
    changes = events.following_edit(memory, changes) | changes
    if changes.get("happened_on") and memory.method == Memory.Method.DREAM:
        raise Invalid("kind", _("A Dream result can't be an event. Edit its sources instead."))
    is_other_event = any(changes[name] != getattr(memory, name) for name in events.DETAILS if name in changes)
    events.record_read_amount(memory)
    ledger.change(memory, reason, **changes)
    if reworded:
        memory.lookup_keys += matching.former_keys(ledger, memory)
        memory.save(update_fields=["lookup_keys"])
    if (reworded or is_other_event) and memory.status in (Status.ACCEPTED, Status.PENDING):
        refuse_twin(ledger, memory)
        corrections.reconsider(ledger, memory, old_text=old_text)


def _check_statement(text: str) -> str:
    if len(check_storable("text", text)) > (limit := settings.DAYBOOK_MAX_MEMORY_CHARACTERS):
        reason = _("Longer than the limit of %(limit)s characters. Write a note instead.") % {"limit": f"{limit:,}"}
        raise TooLarge.of("text", reason)
    if not text.strip():
        raise Invalid("text", _("May not be blank."))
    return mask_secrets(text.strip())


def _check_category(name: str) -> str:
    return mask_secrets(check_name("category", name).strip())


def _check_severity(severity: str | None, kind: str, text: str) -> str:
    if severity and kind != Memory.Kind.LESSON:
        raise Invalid("severity", _("Only a lesson has a severity."))
    if severity:
        return check_choice("severity", severity, Memory.Severity.values)
    return hooks.guess_severity(text) if kind == Memory.Kind.LESSON else ""
