"""Finds the entities that a mention may mean."""

from collections.abc import Sequence

from django.db.models import F, Q, QuerySet, Value

from reflection.entities import names
from reflection.entities.models import Entity, Mention, Relation
from reflection.entities.names import Match
from reflection.entities.portraits import Portrait, portray
from reflection.reader.tags import Named

BEINGS = (Entity.Kind.PERSON, Entity.Kind.PET)
MOST_COMPARED = 300

_ONLY_ONE = (Relation.MOTHER, Relation.FATHER)
# These cover many roles, which only the words tell apart: a dentist isn't a vet.
_BROAD = (Relation.RELATIVE, Relation.DOCTOR, Relation.TEACHER, Relation.ACQUAINTANCE, Relation.ANIMAL)
# "My friend", with no name, is as likely to be somebody new.
_COMMON = (Relation.FRIEND, Relation.COLLEAGUE, Relation.CLIENT)
_COMPATIBLE = (
    {Relation.PARTNER, Relation.EX},
    {Relation.BOSS, Relation.COLLEAGUE},
    {Relation.FRIEND, Relation.HOUSEMATE},
    {Relation.FRIEND, Relation.ACQUAINTANCE},
    {Relation.DOG, Relation.ANIMAL},
    {Relation.CAT, Relation.ANIMAL},
)


def candidates(named: Named, entities: QuerySet[Entity], mentions: QuerySet[Mention]) -> list[Portrait]:
    """Returns the entities that share a key with the mention, each drawn from `mentions`."""
    keys = names.keys_of(named.name, named.relation)
    mentioned = mentions.filter(keys__overlap=keys, entity__in=entities).values("entity")
    given = Q(given_keys__overlap=keys) | (Q(given_relation=named.relation) if named.relation else Q())
    found = entities.filter(Q(id__in=mentioned) | given).order_by("-created_at")[:MOST_COMPARED]
    # One mention of each wording, the latest, says all that matching needs.
    wording = ("entity", "name", "words", "relation")
    return [each for each in portray(found, mentions.order_by(*wording, "-at").distinct(*wording)) if each.mentions]


def best_fits(named: Named, portraits: Sequence[Portrait]) -> tuple[list[Portrait], bool]:
    """Returns those that fit equally well, and whether it is sure that one of them is meant."""
    possible = [each for each in portraits if not _has_other_relation(named, each)]
    in_role = [each for each in possible if _has_role(named, each)]
    if not named.name:
        return in_role, named.relation not in _COMMON or any(_is_called(named.words, each) for each in in_role)
    matches = [(each, _match(named, each)) for each in possible]
    close = [each for each, match in matches if match >= Match.PART]
    if alike := [each for each, match in matches if match and each in in_role]:
        return alike, True
    if close:
        same = [each for each, match in matches if match == Match.SAME and names.is_full(named.name)]
        return same or close, True
    if unnamed := [each for each in in_role if not each.names or named.relation in _ONLY_ONE]:
        return unnamed, named.relation not in _COMMON
    maybe = [each for each, match in matches if match]
    return maybe, len(maybe) == 1


def with_known(text: str, named: Sequence[Named], mentions: QuerySet[Mention]) -> list[Named]:
    """Adds the names and roles of known entities that the reader passed over."""
    near = mentions.filter(keys__overlap=names.keys_in(text)).exclude(name="").alias(text=Value(text))
    known = near.filter(text__contains=F("name")).order_by().values_list("name", "entity__kind").distinct()
    found = list(named)
    for name, kind in sorted(known[:MOST_COMPARED], key=lambda row: -len(row[0])):
        is_covered = any(
            words and (name in words or words in name) for each in found for words in (each.name, each.words)
        )
        # A common word that was once taken for a name mustn't spread.
        if not is_covered and names.occurs(name, text) and (kind in BEINGS or len(name) > 2) and not name.islower():
            found.append(Named(kind, name))
    roles = mentions.exclude(relation__in=["", *_COMMON]).alias(text=Value(text)).filter(text__icontains=F("words"))
    for words, relation, kind in (
        roles.order_by().values_list("words", "relation", "entity__kind").distinct()[:MOST_COMPARED]
    ):
        said = names.as_said(words, text) if names.is_owned(words) else ""
        if said and not any(each.words and (each.words in said or said in each.words) for each in found):
            found.append(Named(kind, words=said, relation=relation))
    return found


def stands_for_someone(named: Named) -> bool:
    """A relation with no name makes an entity of its own only where the user has few such."""
    return bool(named.name) or named.relation not in (*_COMMON, Relation.ACQUAINTANCE)


def _match(named: Named, portrait: Portrait) -> Match:
    is_being = portrait.entity.kind in BEINGS
    matches = {name: names.compare(named.name, name, is_being=is_being) for name in portrait.names}
    best = max(matches.values(), default=Match.NONE)
    full = [match for name, match in matches.items() if names.is_full(name)]
    if names.is_full(named.name) and full and max(full) < Match.PART:
        return Match.NONE
    # The reader often can't tell what sort of thing a bare name is.
    is_alike = named.kind == portrait.entity.kind or (is_being and named.kind in BEINGS)
    if not is_alike or portrait.entity.kind == Entity.Kind.PLACE:
        return best if best == Match.SAME and (is_being or not named.relation) else Match.NONE
    return best


def _has_other_relation(named: Named, portrait: Portrait) -> bool:
    if not (named.relation and portrait.relation):
        return False
    if named.relation == portrait.relation:
        return any(names.differ_in_age(named.words, words) for words in portrait.roles)
    is_same_person = names.is_full(named.name) and _match(named, portrait) == Match.SAME
    return not (
        is_same_person or _is_called(named.words, portrait) or {named.relation, portrait.relation} in _COMPATIBLE
    )


def _has_role(named: Named, portrait: Portrait) -> bool:
    if not named.relation:
        return False
    if named.relation in _BROAD or named.relation != portrait.relation:
        return _is_called(named.words, portrait) and portrait.relation != Relation.EX
    return True


def _is_called(words: str, portrait: Portrait) -> bool:
    role = names.role_of(words)
    return any(
        role and (role == other or f" {other}".endswith(f" {role}")) for other in map(names.role_of, portrait.roles)
    )
