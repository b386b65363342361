from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from contexts.curation.models import ContextSet, Placement, SetEntry
from contexts.curation.ranking import check_ids, reorder
from contexts.curation.scopes import writable_scope
from memory.core.errors import Invalid, NotFound
from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.notes.services import list_notes


def list_sets(actor: Actor, *, space: Reference | None = None) -> QuerySet[ContextSet]:
    """Each set's `entries` and `placements` hold only what the actor may read."""
    entries = SetEntry.objects.filter(note__in=list_notes(actor)).order_by("position")
    placements = access.readable(actor, Placement).select_related("project").order_by("created_at")
    sets = access.readable(actor, ContextSet).select_related("space").order_by("name", "id")
    sets = sets.prefetch_related(Prefetch("entries", entries), Prefetch("placements", placements))
    return sets.filter(space=access.readable_space(actor, space)) if space else sets


def get_set(actor: Actor, *, context_set_id: Reference) -> ContextSet:
    return access.get(list_sets(actor), context_set_id)


@transaction.atomic
def create_set(
    actor: Actor, *, name: str, notes: Sequence[Reference] = (), space: Reference | None = None
) -> ContextSet:
    made = ContextSet.objects.create(space=access.writable_space(actor, space), name=check_name("name", name))
    _replace_notes(actor, made, check_ids("notes", notes))
    audit.record(actor, "context_set.create", made)
    return get_set(actor, context_set_id=made.id)


@transaction.atomic
def update_set(
    actor: Actor, *, context_set_id: Reference, name: str | None = None, notes: Sequence[Reference] | None = None
) -> ContextSet:
    found = access.get_writable(actor, ContextSet, context_set_id, lock=True)
    before = _audited(found)
    if name is not None:
        found.name = check_name("name", name)
        found.save(update_fields=["name"])
    if notes is not None:
        _replace_notes(actor, found, check_ids("notes", notes))
    audit.record(actor, "context_set.update", found, changes=audit.changes_between(before, _audited(found)))
    return get_set(actor, context_set_id=found.id)


@transaction.atomic
def delete_set(actor: Actor, *, context_set_id: Reference) -> None:
    """The set's notes stay."""
    found = access.get_writable(actor, ContextSet, context_set_id)
    audit.record(actor, "context_set.delete", found)
    found.delete()


@transaction.atomic
def attach_set(actor: Actor, *, context_set_id: Reference, scope: Reference) -> ContextSet:
    found = get_set(actor, context_set_id=context_set_id)
    target = writable_scope(actor, scope)
    if target.project and found.space.is_personal:
        reason = _("A personal set would load for you alone, so it can't go on a project. Make it in a shared space.")
        raise Invalid("scope", reason)
    row, created = Placement.objects.get_or_create(**target.columns, context_set=found)
    if created:
        audit.record(actor, "context_set.attach", row, scope=target.reference, context_set=found.id)
    return get_set(actor, context_set_id=found.id)


@transaction.atomic
def detach_set(actor: Actor, *, context_set_id: Reference, scope: Reference) -> ContextSet:
    found = access.get_readable(actor, ContextSet, context_set_id)
    target = writable_scope(actor, scope)
    for row in Placement.objects.filter(**target.columns, context_set=found):
        audit.record(actor, "context_set.detach", row, scope=target.reference, context_set=found.id)
        row.delete()
    return get_set(actor, context_set_id=found.id)


def _audited(context_set: ContextSet) -> dict[str, object]:
    notes = context_set.entries.order_by("position").values_list("note_id", flat=True)
    return {"name": context_set.name, "notes": list(notes)}


def _replace_notes(actor: Actor, context_set: ContextSet, note_ids: list[UUID]) -> None:
    entries = SetEntry.objects.filter(context_set=context_set)
    old = list(entries.order_by("position").values_list("note_id", flat=True))
    visible = set(list_notes(actor).filter(id__in=old + note_ids).values_list("id", flat=True))
    if not visible >= set(note_ids):
        raise NotFound(_("note"))
    entries.delete()
    SetEntry.objects.bulk_create(
        SetEntry(context_set=context_set, note_id=note_id, position=position)
        for position, note_id in enumerate(reorder(old, note_ids, visible=visible))
    )
