"""Finishes an erasure that was made while an export was being imported."""

from django.db.models import Q

from memory.erasure import cascade, memories
from memory.memories.models import Memory
from memory.transfer.exports.arrival import Arrival
from memory.transfer.exports.tables import Table, table_of, tables
from memory.transfer.exports.withholding import holds_quotes
from memory.transfer.uploads import withholding


def drop_unlearned(arrival: Arrival) -> None:
    """Once every row has been read: the memories and signals for which no source was left."""
    for table in filter(holds_quotes, tables().values()) if withholding.is_learned_withheld(arrival.upload) else ():
        parent = next(table_of(reference) for reference in table.references if reference.name == table.parent)
        added = arrival.upload.aliases.filter(table=parent.name, added=True).values("row_id")
        ids = list(arrival.rows(parent.model).filter(Q(sources=None), id__in=added).values_list("id", flat=True))
        if parent.model is Memory:
            memories.erase_exactly(arrival.actor, Memory.objects.filter(id__in=ids).exclude(method=Memory.Method.DREAM))
        else:
            cascade.delete(arrival.rows(parent.model).filter(id__in=ids))
    # So that a Dream result goes with a source that was erased before the two were linked.
    brought = arrival.upload.aliases.filter(table=Table(Memory).name, added=True)
    brought.exclude(row_id__in=arrival.rows(Memory).values("id")).update(row_id=None, added=False)
