"""Links a memory or a signal to the entities that it mentions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import Q

from memory.ai.likeness import likeness
from memory.memories.models import Memory
from reflection.entities import matching, names
from reflection.entities.models import Entity, Mention
from reflection.entities.portraits import Portrait, standing_mentions
from reflection.reader.tags import Named
from reflection.signals.models import Signal

MOST_NAMED = 12
# What only may be the same name is linked if the texts are at least this alike.
_ALIKE = 0.5
_TEXTS_COMPARED = 8
_LONGEST, _READ = 200, 2000


@dataclass(frozen=True)
class Link:
    named: Named
    entity: Entity | None  # None makes a new one.
    twin: Entity | None = None  # It was known only by this relation, and the words show that it is the same.


def plan(source: Memory | Signal, named: Sequence[Named]) -> list[Link]:
    """This may call the embedder, so it is done outside any lock."""
    named = matching.with_known(source.text[:_READ], named, standing_mentions().filter(entity__space=source.space))
    # A relation is to the speaker, and only a personal space has one user to whom all are related.
    if not source.space.is_personal or (isinstance(source, Memory) and not source.own):
        named = [Named(each.kind, each.name) for each in named if each.name]
    fitting = [each for each in named if max(len(each.name), len(each.words)) <= _LONGEST][:MOST_NAMED]
    links = [_link(source, each) for each in dict.fromkeys(fitting)]
    return [link for link in links if link.entity or matching.stands_for_someone(link.named)]


def apply(source: Memory | Signal, links: Sequence[Link]) -> None:
    """The ledger is open. A mention that the source already has stays where it is, since a person may have moved it."""
    own = Mention.objects.filter(**_of(source))
    had, kept = {(each.name, each.words): each.id for each in own}, []
    made: dict[str, Entity] = {}
    for link in links:
        named = link.named
        if (named.name, named.words) in had:
            kept.append(had[named.name, named.words])
            continue
        entity = (link.entity and Entity.objects.filter(id=link.entity.id).first()) or made.get(named.name)
        if entity is None:
            entity = Entity.objects.create(space=source.space, kind=named.kind)
            made |= {named.name: entity} if named.name and not named.relation else {}
        elif named.relation and entity.kind != named.kind:
            Entity.objects.filter(id=entity.id, edited=False).update(kind=named.kind)
        said = {"name": named.name, "words": named.words, "relation": named.relation, "at": source.at}
        kept.append(entity.mentions.create(**_of(source), **said, keys=names.keys_of(named.name, named.relation)).id)
        if link.twin and link.twin != entity:
            Mention.objects.filter(entity=link.twin, entity__edited=False).update(entity=entity)
            Entity.objects.filter(id=link.twin.id, mentions=None).delete()
    own.exclude(id__in=kept).delete()


def drop_if_unmentioned(instance: Mention, **_signal: object) -> None:
    """Django calls this for each deleted mention, whichever cascade took it."""
    Entity.objects.filter(id=instance.entity_id, mentions=None).delete()


def drop_unsaid(memories: Sequence[Memory]) -> None:
    """Words that an edit or an erasure took out of a memory leave its mentions at once."""
    for memory in memories:
        gone = [
            each.id for each in memory.mentions.all() if not (each.name in memory.text and each.words in memory.text)
        ]
        Mention.objects.filter(id__in=gone).delete()


def _link(source: Memory | Signal, named: Named) -> Link:
    known = matching.candidates(named, Entity.objects.filter(space=source.space), standing_mentions())
    fits, is_sure = matching.best_fits(named, known)
    if not fits:
        return Link(named, None)
    if len(fits) > 1 or not is_sure:
        # Of equals, the one that was mentioned last is likelier.
        scores = [(_likeness(source, named, each), each.mentions[-1].at) for each in fits]
        best = max(range(len(fits)), key=lambda place: (round(scores[place][0], 1), scores[place][1]))
        if not is_sure and scores[best][0] < _ALIKE:
            return Link(named, None)
        fits = [fits[best]]
    in_role = matching.best_fits(replace(named, name=""), known)[0] if named.name and named.relation else []
    twin = in_role[0].entity if len(in_role) == 1 and not in_role[0].names else None
    return Link(named, fits[0].entity, twin)


def _likeness(source: Memory | Signal, named: Named, portrait: Portrait) -> float:
    """The name itself is left out, since all the candidates share it."""
    latest = standing_mentions().filter(entity=portrait.entity).exclude(Q(**_of(source))).order_by("-at")
    others = latest.values_list("name", "memory__text", "signal__text")[:_TEXTS_COMPARED]
    words = _without(source.text, named.name)
    return max((likeness(words, _without(said or due or "", name)) for name, said, due in others), default=0)


def _without(text: str, name: str) -> str:
    return (text.replace(name, " ").strip() if name else "") or text


def _of(source: Memory | Signal) -> dict[str, Memory | Signal]:
    return {"memory" if isinstance(source, Memory) else "signal": source}
