"""Orders a scope's pins and sets. Several people may order one list, each seeing only a part of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from contexts.curation.lineup import TAG, line_up
from contexts.curation.models import Placement
from contexts.curation.scopes import readable_scope, writable_scope
from memory.core.errors import Invalid, NotFound
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space

MOST_IDS = 10_000


@dataclass(frozen=True)
class Ranking:
    scope: str
    order: list[UUID]


def get_ranking(actor: Actor, *, scope: Reference) -> Ranking:
    found = readable_scope(actor, scope)
    return Ranking(found.reference, [slot.id for slot in line_up(actor, [found])[0]])


@transaction.atomic
def set_ranking(actor: Actor, *, scope: Reference, order: Sequence[Reference]) -> Ranking:
    """Pins and sets that `order` leaves out become unranked, and follow the rest."""
    found = writable_scope(actor, scope)
    wanted = check_ids("order", order)
    # Two rankings saved at once would otherwise interleave.
    space = access.get(Space.objects.select_for_update(no_key=True), found.space_id)
    slots = {slot.id: slot for slot in line_up(actor, [found])[0]}
    if not slots.keys() >= set(wanted):
        raise NotFound(_("pin or attached set in this scope"))

    rows = Placement.objects.filter(**found.columns)
    rows.filter(rank_only=True).exclude(note__in=wanted).delete()
    tag_pins = [Placement(**found.columns, note_id=id_, rank_only=True) for id_ in wanted if slots[id_].via == TAG]
    Placement.objects.bulk_create(tag_pins, ignore_conflicts=True)
    placed = {target: row for row in rows.order_by("rank") if (target := row.note_id or row.context_set_id)}
    ranked = reorder([target for target, row in placed.items() if row.rank is not None], wanted, visible=slots)
    ranks = {target: rank for rank, target in enumerate(ranked)}
    for target, row in placed.items():
        row.rank = ranks.get(target)
    Placement.objects.bulk_update(placed.values(), ["rank"], batch_size=500)
    audit.record(actor, "ranking.set", found.project or space)
    return get_ranking(actor, scope=scope)


def check_ids(field: str, references: Sequence[Reference]) -> list[UUID]:
    """A repeated id keeps its first place."""
    ids = [found for found in map(access.as_uuid, references) if found]
    if len(ids) < len(references) or len(ids) > MOST_IDS:
        raise Invalid(field, _("Must be at most %(limit)s ids.") % {"limit": f"{MOST_IDS:,}"})
    return list(dict.fromkeys(ids))


def reorder(old: Sequence[UUID], new: Sequence[UUID], *, visible: Collection[UUID]) -> list[UUID]:
    """`new` replaces the visible part of `old`. What the editor couldn't see keeps its place."""
    merged = list(new)
    for place, entry in enumerate(old):
        if entry not in visible:
            merged.insert(place, entry)
    return merged
