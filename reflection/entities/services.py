"""These services read entities, and change what people set of one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.listing import Listing
from memory.core.validators import check_choice, check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import AuditEvent
from memory.language.folding import fold
from memory.memories.ledger import open_ledger
from memory.suppression import tombstones
from reflection.entities import given
from reflection.entities.models import Entity, Relation
from reflection.entities.portraits import Portrait, portray, standing_mentions


def all_entities(actor: Actor) -> QuerySet[Entity]:
    """One whose memories are all rejected or in the trash is out of sight until one of them is restored."""
    return access.readable(actor, Entity).filter(Exists(standing_mentions().filter(entity=OuterRef("id"))))


def list_entities(
    actor: Actor, *, space: Reference | None = None, q: str = "", kind: str = "", by_mentions: bool = False
) -> Listing[Entity, Portrait]:
    """Lists the newest first or, with `by_mentions`, the most mentioned. `q` is a part of any alias."""
    entities = all_entities(actor)
    if space:
        entities = entities.filter(space=access.readable_space(actor, space))
    if kind:
        entities = entities.filter(kind=check_choice("kind", kind, Entity.Kind.values))
    if wanted := fold(check_name("q", q, blank=True)).strip():
        entities = entities.filter(id__in=_called(entities, wanted))
    order = ["-created_at", "id"]
    if by_mentions:
        counts = standing_mentions().filter(entity=OuterRef("id")).order_by().values("entity").annotate(n=Count("id"))
        entities, order = entities.annotate(times=Subquery(counts.values("n"))), ["-times", *order]
    return Listing(entities.select_related("space").order_by(*order), portray)


def get_entity(actor: Actor, *, entity_id: Reference) -> Portrait:
    return portray([access.get(all_entities(actor), entity_id)])[0]


def update_entity(
    actor: Actor,
    *,
    entity_id: Reference,
    name: str | None = None,
    kind: str = "",
    aliases: Sequence[str] | None = None,
    relation: str | None = None,
) -> Portrait:
    """A blank name goes back to the one that was said, and a blank relation says that there is none.

    `aliases` replaces those that people added. One that a memory uses stays for as long as that memory does.
    """
    with editing(actor, entity_id) as portrait:
        entity = portrait.entity
        require_right_to_overwrite(actor, entity)
        before = _audited(entity)
        if kind:
            entity.kind = check_choice("kind", kind, Entity.Kind.values)
        if name is not None and name != portrait.name:
            entity.given_name = given.checked_name("name", name)
        if aliases is not None:
            entity.given_aliases = given.unsaid(portrait, given.checked_aliases(aliases))
        if relation and not entity.space.is_personal:
            raise Invalid("relation", _("Only someone in a personal space has a relation to the user."))
        if relation is not None and relation != portrait.relation:
            entity.given_relation = relation and check_choice("relation", relation, Relation.values)
        given.save(entity)
        audit.record(actor, "entity.update", entity, changes=audit.changes_between(before, _audited(entity)))
    return portrait


def delete_entity(actor: Actor, *, entity_id: Reference) -> None:
    """Its memories and signals stay. There is no trash for an entity, so a key may not delete one."""
    with editing(actor, entity_id) as portrait:
        access.require_person(actor)
        audit.record(actor, "entity.delete", portrait.entity)
        remove(portrait.entity.space_id, [portrait.entity.id])


@contextmanager
def editing(actor: Actor, entity_id: Reference) -> Iterator[Portrait]:
    """Checks the actor's right, and reads the entity under its space's lock."""
    with open_ledger(writable_entity(actor, entity_id).space, actor):
        yield get_entity(actor, entity_id=entity_id)


def writable_entity(actor: Actor, entity_id: Reference) -> Entity:
    return access.get_writable(actor, Entity, access.get(all_entities(actor), entity_id).id)


def require_right_to_overwrite(actor: Actor, entity: Entity) -> None:
    """An entity has no history, so a write key may not change one that a person has edited."""
    if entity.edited and not access.may_delete_for_good(actor):
        events = AuditEvent.objects.filter(tenant_id=actor.user.tenant_id, space_id=entity.space_id)
        last = events.filter(target_id=entity.id).order_by("created_at").last()
        if not (last and last.key_id):
            access.require_person(actor)


def remove(space_id: UUID, ids: Sequence[UUID]) -> None:
    """The ledger is open. The tombstones keep an older export from bringing them back."""
    tombstones.suppress_rows(space_id, ids)
    Entity.objects.filter(id__in=ids).delete()


def _called(entities: QuerySet[Entity], wanted: str) -> set[UUID]:
    """PostgreSQL can't fold as search does, so the distinct names are compared here."""
    said = standing_mentions().filter(entity__in=entities).order_by().values_list("entity", "name", "words").distinct()
    set_by_people = entities.filter(edited=True).values_list("id", "given_name", "given_aliases")
    rows = [(row, [name, words]) for row, name, words in said]
    rows += [(row, [name, *aliases]) for row, name, aliases in set_by_people]
    return {row for row, texts in rows if any(wanted in fold(text) for text in texts)}


def _audited(entity: Entity) -> dict[str, object]:
    return {
        "kind": entity.kind,
        "name": entity.given_name,
        "aliases": entity.given_aliases,
        "relation": entity.given_relation,
    }
