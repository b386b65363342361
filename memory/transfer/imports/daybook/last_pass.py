"""The last pass does what must wait until every row of an export has been read, such as linking forward references."""

from collections import Counter
from uuid import UUID

from memory.core.base_models import Row
from memory.core.batching import batched
from memory.transfer.exports.tables import Reference, Table, table_of, tables
from memory.transfer.imports.daybook import conversations, notes_and_memories
from memory.transfer.uploads.loader import Loader

AT_ONCE = 500


def finish(loader: Loader) -> Counter[type[Row]]:
    """Returns how many of the rows that were added it has dropped again."""
    for table in tables().values():
        if table.port.made_into:
            _drop_what_holds_erased_words(loader, table)
        for reference in filter(table.comes_later, table.references):
            _link(loader, table, reference)
    dropped = Counter[type[Row]]()
    for table in reversed(tables().values()):
        if table.port.finish:
            dropped[table.model] = table.port.finish(loader.added_rows(table.model)) or 0
    notes_and_memories.complete_memories(loader)
    empty = conversations.find_empty(loader)
    loader.aliases.delete()
    dropped.update(conversations.drop_empty(empty))  # This comes last, since it locks live streams.
    return dropped


def _link(loader: Loader, table: Table, reference: Reference) -> None:
    waiting = loader.aliases.filter(table=table.name, added=True, links__has_key=reference.name)
    for aliases in batched(waiting.values_list("row_id", "links").iterator(AT_ONCE), AT_ONCE):
        batch = {row_id: UUID(links[reference.name]) for row_id, links in aliases}
        found = loader.resolve(table_of(reference).model, set(batch.values()))
        rows = [
            table.model(id=row_id, **{reference.attname: found[exported_id]})
            for row_id, exported_id in batch.items()
            if found.get(exported_id, row_id) != row_id
        ]
        table.model._default_manager.bulk_update(rows, [reference.name])


def _drop_what_holds_erased_words(loader: Loader, table: Table) -> None:
    name, aliases = table.port.made_into, loader.upload.aliases.filter(table=table.name)
    left_out = aliases.filter(row_id=None, links__has_key=name).values_list("links", flat=True)
    while (made := aliases.filter(added=True, exported_id__in=[links[name] for links in left_out.all()])).exists():
        loader.rows(table.model).filter(id__in=made.values("row_id")).delete()
        made.update(row_id=None, added=False)
