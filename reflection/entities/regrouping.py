"""Merges two entities that are one, and splits one that is two."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity import audit
from memory.identity.access import Actor, Reference
from memory.language.folding import fold
from reflection.entities import given, matching, names, services
from reflection.entities.models import Entity
from reflection.entities.portraits import Portrait, standing_mentions
from reflection.reader.tags import Named

_NAMES_COMPARED = 5


def merge_entity(actor: Actor, *, entity_id: Reference, into: Reference) -> Portrait:
    """Returns the entity `into`, which takes over this one's mentions, and its given names as aliases."""
    with services.editing(actor, entity_id) as portrait:
        loser, winner = portrait.entity, services.get_entity(actor, entity_id=into).entity
        if winner == loser or winner.space_id != loser.space_id:
            raise Invalid("into", _("Must be another person or thing of the same space."))
        for entity in (loser, winner):
            services.require_right_to_overwrite(actor, entity)
        loser.mentions.update(entity=winner)
        merged = services.get_entity(actor, entity_id=winner.id)
        aliases = given.unsaid(merged, [*winner.given_aliases, loser.given_name, *loser.given_aliases])
        merged.entity.given_aliases = given.checked_aliases(aliases)
        if winner.given_relation is None and loser.given_relation:
            merged.entity.given_relation = loser.given_relation
        given.save(merged.entity)
        services.remove(loser.space_id, [loser.id])
        audit.record(actor, "entity.merge", winner, merged=loser.id)
    return merged


def split_entity(
    actor: Actor,
    *,
    entity_id: Reference,
    memories: Sequence[UUID] = (),
    signals: Sequence[UUID] = (),
    aliases: Sequence[str] = (),
    name: str = "",
) -> Portrait:
    """Returns a new entity, which takes these memories and signals, and all that use one of these aliases."""
    with services.editing(actor, entity_id) as portrait:
        old, called = portrait.entity, set(map(fold, given.checked_aliases(aliases)))
        services.require_right_to_overwrite(actor, old)
        if not called <= set(map(fold, portrait.aliases)):
            raise Invalid("aliases", _("Must be among its aliases."))
        chosen = _mentions_in(old, memories, signals)
        chosen |= {each.id for each in old.mentions.all() if called & {fold(each.name), fold(each.words)}}
        standing = {each.id for each in portrait.mentions}
        if not chosen & standing or standing <= chosen:
            field = "aliases" if aliases else "memories"
            raise Invalid(field, _("Choose some of what is said about it, but not all."))

        new = Entity(space=old.space, kind=old.kind, given_name=given.checked_name("name", name))
        new.given_aliases = [each for each in (old.given_name, *old.given_aliases) if fold(each) in called]
        old.given_aliases = [each for each in old.given_aliases if fold(each) not in called]
        old.given_name = "" if fold(old.given_name) in called else old.given_name
        given.save(old)
        given.save(new)
        old.mentions.filter(id__in=chosen).update(entity=new)
        audit.record(actor, "entity.split", old, into=new.id)
        audit.record(actor, "entity.create", new)
        return services.get_entity(actor, entity_id=new.id)


def likely_duplicates(actor: Actor, *, entity_id: Reference) -> list[Portrait]:
    """Returns those of its space whose name or role fits, the closest name first."""
    portrait = services.get_entity(actor, entity_id=entity_id)
    entity, found = portrait.entity, dict[UUID, Portrait]()
    others = services.all_entities(actor).filter(space=entity.space_id).exclude(id=entity.id).select_related("space")
    words = next(iter(portrait.roles), "")
    for name in portrait.names[:_NAMES_COMPARED] or [""]:
        named = Named(entity.kind, name, words, portrait.relation)
        for other in matching.candidates(named, others, standing_mentions()):
            # Linking keeps namesakes with two relations apart, but a person may know better.
            if matching.best_fits(named, [other])[0] or _closeness(portrait, other):
                found[other.entity.id] = other
    return sorted(found.values(), key=lambda other: (-_closeness(portrait, other), -len(other.mentions)))


def _closeness(portrait: Portrait, other: Portrait) -> int:
    is_being = portrait.entity.kind in matching.BEINGS
    pairs = ((name, theirs) for name in portrait.names[:_NAMES_COMPARED] for theirs in other.names)
    return max((names.compare(*pair, is_being=is_being) for pair in pairs), default=0)


def _mentions_in(entity: Entity, memories: Sequence[UUID], signals: Sequence[UUID]) -> set[UUID]:
    """A Dream result stands for its sources."""
    among = Q(memory__in=memories) | Q(memory__distilled_into__in=memories) | Q(signal__in=signals)
    rows = list(entity.mentions.filter(among).values_list("id", "memory", "memory__distilled_into", "signal"))
    for field, ids in (("memories", memories), ("signals", signals)):
        if set(ids) - {source for row in rows for source in row[1:]}:
            raise Invalid(field, _("Each must be about this person or thing."))
    return {row[0] for row in rows}
