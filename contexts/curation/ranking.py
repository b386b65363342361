from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from contexts.curation.lineup import TAG, line_up
from contexts.curation.models import Placement
from contexts.curation.orders import check_ids, reorder
from contexts.curation.scopes import readable_scope, writable_scope
from memory.core.errors import NotFound
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models.spaces import Space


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
