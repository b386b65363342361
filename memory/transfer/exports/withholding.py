"""Keeps Daybook's own export, whose tables come in separate batches, from bringing back what was removed."""

from collections.abc import Sequence
from uuid import UUID

from memory.conversations.models import UNKNOWN_SOURCE, Message, Stream
from memory.identity import access
from memory.notes.models import FROM_MEMORY, FROM_ROUND, Note
from memory.suppression import tombstones
from memory.suppression.tombstones import buried
from memory.transfer.exports.arrival import Arrival
from memory.transfer.exports.tables import Table
from memory.transfer.uploads import withholding
from memory.transfer.uploads.records import Exported


def standing(arrival: Arrival, table: Table, records: Sequence[Exported]) -> list[Exported]:
    """Those that may still come. What depends on the others is left out with them."""
    if table.model is Stream:
        return [record for record in records if not _is_withheld(arrival, record)]
    if table.model is Note:
        return [record for record in records if not _has_erased_origin(arrival, record)]
    if holds_quotes(table) and withholding.is_learned_withheld(arrival.upload):
        cited = [access.as_uuid(str(record.data.get("message"))) for record in records]
        here = arrival.resolve(Message, Table(Message).name, set(filter(None, cited)))
        return [record for record, message in zip(records, cited, strict=True) if message is None or message in here]
    return list(records)


def holds_quotes(table: Table) -> bool:
    return bool(table.parent) and any(reference.related_model is Message for reference in table.references)


def _is_withheld(arrival: Arrival, stream: Exported) -> bool:
    source, imported = str(stream.data.get("data_source", UNKNOWN_SOURCE)), bool(stream.data.get("imported"))
    if withholding.is_erased(arrival.upload, source, imported=imported):
        tombstones.bury_rows(arrival.space.id, _ids(arrival, stream.data.get("id")))
    return withholding.is_withheld(arrival.upload, source, imported=imported)


def _has_erased_origin(arrival: Arrival, note: Exported) -> bool:
    labels = note.data.get("metadata")
    if not isinstance(labels, dict):
        return False
    memory_ids, round_ids = (_ids(arrival, labels.get(key)) for key in (FROM_MEMORY, FROM_ROUND))
    is_erased = bool(buried(arrival.space.id, tombstones.ROW, map(str, memory_ids)))
    return is_erased or withholding.is_saved_note_withheld(arrival.upload, round_ids)


def _ids(arrival: Arrival, exported: object) -> list[UUID]:
    found = access.as_uuid(str(exported))
    return [found, arrival.new_id(found)] if found else []
