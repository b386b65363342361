"""Gathers what is known of an entity, and which entities are linked."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from uuid import UUID

from django.db.models import Count, F, Q, QuerySet

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.memories.events import Amount
from memory.memories.models import Memory
from reflection.entities import services
from reflection.entities.portraits import Portrait, portray, standing_mentions
from reflection.signals.models import Signal
from reflection.signals.services import is_fresh, list_signals, today

Status = Memory.Status
MOST_LINKED = 20


@dataclass(frozen=True)
class Dossier:
    portrait: Portrait
    holds: QuerySet[Memory]
    used_to: QuerySet[Memory]
    happened: QuerySet[Memory]
    totals: list[Amount]  # Of its accepted events, one for each unit that several share.
    coming: QuerySet[Signal]
    linked: list[tuple[Portrait, int]]  # With the number of memories that mention both.


def get_dossier(actor: Actor, *, entity_id: Reference) -> Dossier:
    portrait = services.get_entity(actor, entity_id=entity_id)
    memories, signals = said_about(actor, entity_id=portrait.entity.id)
    live, is_event = memories.exclude(status=Status.SUPERSEDED), Q(kind=Memory.Kind.EVENT)
    happened = live.filter(is_event).order_by(F("happened_on").desc(nulls_last=True), "-at", "id")
    others = standing_mentions().filter(memory__in=memories).exclude(entity=portrait.entity).order_by()
    times = others.values_list("entity").annotate(times=Count("memory", distinct=True)).order_by("-times", "entity")
    shared = dict(times[:MOST_LINKED])
    linked = [(each, shared[each.entity.id]) for each in portray(services.all_entities(actor).filter(id__in=shared))]
    return Dossier(
        portrait,
        holds=live.exclude(is_event),
        used_to=memories.filter(status=Status.SUPERSEDED).select_related("superseded_by").order_by("-ended_at", "id"),
        happened=happened,
        totals=_totals(happened.filter(status=Status.ACCEPTED).values_list("amount", "unit")),
        coming=list_signals(actor).filter(is_fresh(today(actor)), id__in=signals.values("id")),
        linked=sorted(linked, key=lambda pair: (-pair[1], pair[0].name)),
    )


def said_about(actor: Actor, *, entity_id: UUID) -> tuple[QuerySet[Memory], QuerySet[Signal]]:
    mentions = standing_mentions().filter(entity=entity_id)
    memories = access.readable(actor, Memory).filter(id__in=mentions.values("memory")).select_related("category")
    signals = access.readable(actor, Signal).filter(id__in=mentions.values("signal"))
    return (
        memories.prefetch_related("sources").order_by("-at", "id"),
        signals.prefetch_related("sources").order_by(F("due").asc(nulls_last=True), "-at", "id"),
    )


def list_subjects(actor: Actor, *, memory_id: Reference) -> list[Portrait]:
    """Lists whom a memory is about."""
    about = access.get_readable(actor, Memory, memory_id).about
    return portray(services.all_entities(actor).filter(id__in=about).order_by("created_at"))


def count_links(portraits: Collection[Portrait]) -> Counter[tuple[UUID, UUID]]:
    """Counts, for each pair of these, the memories that mention both."""
    named: dict[UUID, set[UUID]] = defaultdict(set)
    for mention in (each for portrait in portraits for each in portrait.mentions):
        if mention.memory_id:
            named[mention.memory_id].add(mention.entity_id)
    return Counter(pair for ids in named.values() for pair in combinations(sorted(ids), 2))


def _totals(amounts: Iterable[tuple[Decimal | None, str]]) -> list[Amount]:
    by_unit = defaultdict(list)
    for value, unit in amounts:
        if value is not None:
            by_unit[unit].append(value)
    return [Amount(sum(values, Decimal()), unit) for unit, values in sorted(by_unit.items()) if len(values) > 1]
