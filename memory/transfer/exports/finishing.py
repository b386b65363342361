"""What can be done only once every row of an export has been read."""

from collections import Counter
from uuid import UUID

from memory.core.base_models import Row
from memory.core.batching import batched
from memory.transfer.exports import conversations
from memory.transfer.exports.arrival import Arrival
from memory.transfer.exports.tables import Reference, Table, table_of, tables

AT_ONCE = 500


def finish(arrival: Arrival) -> Counter[type[Row]]:
    """Returns how many of the rows that were added it has dropped again."""
    for table in tables().values():
        if table.port.made_into:
            _drop_what_holds_erased_words(arrival, table)
        for reference in filter(table.comes_later, table.references):
            _link(arrival, table, reference)
    for table in reversed(tables().values()):
        if table.port.finish:
            table.port.finish(arrival.added_rows(table.model))
    empty = conversations.find_empty(arrival)
    arrival.aliases.delete()
    return conversations.drop_empty(empty)  # Last, since it locks live streams.


def _link(arrival: Arrival, table: Table, reference: Reference) -> None:
    target = table_of(reference)
    waiting = arrival.aliases.filter(table=table.name, added=True, links__has_key=reference.name)
    for aliases in batched(waiting.values_list("row_id", "links").iterator(AT_ONCE), AT_ONCE):
        batch = {row_id: UUID(links[reference.name]) for row_id, links in aliases}
        found = arrival.resolve(target.model, target.name, set(batch.values()))
        rows = [
            table.model(id=row_id, **{reference.attname: found[exported_id]})
            for row_id, exported_id in batch.items()
            if found.get(exported_id, row_id) != row_id
        ]
        table.model._default_manager.bulk_update(rows, [reference.name])


def _drop_what_holds_erased_words(arrival: Arrival, table: Table) -> None:
    name, aliases = table.port.made_into, arrival.upload.aliases.filter(table=table.name)
    left_out = aliases.filter(row_id=None, links__has_key=name).values_list("links", flat=True)
    while (made := aliases.filter(added=True, exported_id__in=[links[name] for links in left_out.all()])).exists():
        arrival.rows(table.model).filter(id__in=made.values("row_id")).delete()
        made.update(row_id=None, added=False)
