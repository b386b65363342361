"""This module finishes an erasure that was made while Daybook's own export was being imported."""

from django.db.models import Q

from memory.erasure import cascade, memories
from memory.memories.models import Memory
from memory.transfer.exports.tables import Table, table_of, tables
from memory.transfer.imports.daybook.excluded_rows import holds_quotes
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.loader import Loader


def drop_unlearned(loader: Loader) -> None:
    """Erases the imported memories and signals that have no source left. It runs once every row has been read."""
    for table in filter(holds_quotes, tables().values()) if exclusions.is_learned_excluded(loader.upload) else ():
        parent = next(table_of(reference) for reference in table.references if reference.name == table.parent)
        added = loader.upload.aliases.filter(table=parent.name, added=True).values("row_id")
        ids = list(loader.rows(parent.model).filter(Q(sources=None), id__in=added).values_list("id", flat=True))
        if parent.model is Memory:
            memories.erase_exactly(loader.actor, Memory.objects.filter(id__in=ids).exclude(method=Memory.Method.DREAM))
        else:
            cascade.delete(loader.rows(parent.model).filter(id__in=ids))
    # Erased memories now count as left out, so that a Dream result goes with a source that was erased before linking.
    brought = loader.upload.aliases.filter(table=Table(Memory).name, added=True)
    brought.exclude(row_id__in=loader.rows(Memory).values("id")).update(row_id=None, added=False)
