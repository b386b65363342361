"""Erases an entity with what is about it, and takes erased words out of the names that people gave."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from memory.erasure import services as erasure
from memory.erasure import text_copies
from memory.erasure.counts import Counts, rehearse
from memory.erasure.hooks import Erased
from memory.erasure.locks import lock_imports_and_streams
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.language.folding import fold
from memory.language.restatements.restating import Statement
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.suppression import tombstones
from memory.suppression.models import Tombstone
from reflection.entities import given, services
from reflection.entities.models import Entity, Mention
from reflection.signals import raising
from reflection.signals.models import Signal, SignalSource

# The log of erasures has no kind for an entity or a signal, so a restore goes by these tombstones.
TOMBSTONE = "entity"


@transaction.atomic
def erase_entity(actor: Actor, *, entity_id: Reference, memories: bool = False) -> Counts:
    """With `memories`, every memory and signal that mentions it goes too, whatever its status."""
    space_id = services.writable_entity(actor, entity_id).space_id
    access.require_person(actor)
    lock_imports_and_streams([space_id])
    with services.editing(actor, entity_id) as portrait:
        entity, counts = portrait.entity, Counts()
        about = list(entity.mentions.values_list("memory", "signal")) if memories else []
        signal_ids = [signal for _memory, signal in about if signal]
        services.remove(space_id, [entity.id])
        for memory_id in (memory for memory, _signal in about if memory):
            # It may have gone as the twin of an earlier one.
            if Memory.objects.filter(id=memory_id).exists():
                counts += erasure.erase_memory(actor, memory_id=memory_id)
        counts["signals"] += _erase_signals(entity.space, signal_ids)
        text_copies.erase(Erased(entity.space, []))  # A stored reply or an earlier text may hold its names.
        tombstones.suppress(space_id, TOMBSTONE, map(str, [entity.id, *signal_ids]))
        audit.record(actor, "entity.erase", entity, **counts)
    return counts


def count_entity(actor: Actor, *, entity_id: Reference, memories: bool = False) -> Counts:
    return rehearse(lambda: erase_entity(actor, entity_id=entity_id, memories=memories))


def erase_again() -> None:
    """Repeats these erasures after a restore."""
    for space in Space.objects.filter(id__in=Tombstone.objects.filter(kind=TOMBSTONE).values("space_id")):
        with open_ledger(space):
            entities, signals = Entity.objects.filter(space=space), Signal.objects.filter(space=space)
            ids = (str(row) for rows in (entities, signals) for row in rows.values_list("id", flat=True))
            erased = tombstones.suppressed(space.id, TOMBSTONE, ids)
            entities.filter(id__in=erased).delete()
            _erase_signals(space, list(signals.filter(id__in=erased).values_list("id", flat=True)))


def erase_traces(erased: Erased) -> None:
    """A given name goes if it repeats the erased words, or if it was said in them and in nothing that stays."""
    sources = [rows for rows in erased.rows if rows.model in (Memory, Signal)]
    if not (erased.quotes or sources):
        return
    going = Q(pk__in=[])
    for rows in sources:
        going |= Q(memory__in=rows) if rows.model is Memory else Q(signal__in=rows)
    with open_ledger(erased.space):
        statement, entities = Statement(erased.quotes), Entity.objects.filter(space=erased.space)
        for entity in entities.exclude(given_name="", given_aliases=[]):
            _drop_names(entity, statement, going)
        mentions = Mention.objects.filter(entity=OuterRef("id"))
        emptied = entities.filter(Exists(mentions.filter(going)), ~Exists(mentions.exclude(going)))
        services.remove(erased.space.id, list(emptied.values_list("id", flat=True)))


def _drop_names(entity: Entity, statement: Statement, going: Q) -> None:
    def said_in(mentions: Q) -> str:
        texts = entity.mentions.filter(mentions).values_list("memory__text", "signal__text")
        return fold("\n".join(memory or signal for memory, signal in texts))

    leaving = said_in(going)
    staying = said_in(~going) if leaving else ""

    def stays(name: str) -> bool:
        return not statement.repeats(name) and (fold(name) not in leaving or fold(name) in staying)

    kept = entity.given_name if stays(entity.given_name) else "", list(filter(stays, entity.given_aliases))
    if kept != (entity.given_name, entity.given_aliases):
        entity.given_name, entity.given_aliases = kept
        given.save(entity)


def _erase_signals(space: Space, ids: Sequence[UUID]) -> int:
    """They are dismissed first, since only a dismissed signal leaves the tombstone that keeps it from being raised."""
    signals = Signal.objects.filter(id__in=ids)
    if count := signals.update(closed_as=Signal.Status.DISMISSED):
        text_copies.erase(Erased(space, [signals]))
        tombstones.suppress_rows(space.id, ids)
        raising.erase_sources(SignalSource.objects.filter(signal__in=ids))
        signals.delete()
    return count
