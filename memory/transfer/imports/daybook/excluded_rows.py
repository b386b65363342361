"""This module applies `uploads.exclusions` to Daybook's own export, whose tables come in separate batches."""

from collections.abc import Sequence
from uuid import UUID

from memory.conversations.models import UNKNOWN_SOURCE, Message, Stream
from memory.identity import access
from memory.notes.models import FROM_MEMORY, FROM_ROUND, Note
from memory.suppression import tombstones
from memory.transfer.exports.tables import Table
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.loader import Loader
from memory.transfer.uploads.records import Exported


def without_excluded(loader: Loader, table: Table, records: Sequence[Exported]) -> list[Exported]:
    """Returns the records that may still be loaded. Rows that depend on the others are left out with them."""
    if table.model is Stream:
        return [record for record in records if not _is_excluded(loader, record)]
    if table.model is Note:
        return [record for record in records if not _has_erased_origin(loader, record)]
    if holds_quotes(table) and exclusions.is_learned_excluded(loader.upload):
        cited = [access.as_uuid(str(record.data.get("message"))) for record in records]
        here = loader.resolve(Message, set(filter(None, cited)))
        return [record for record, message in zip(records, cited, strict=True) if message is None or message in here]
    return list(records)


def holds_quotes(table: Table) -> bool:
    return bool(table.parent) and any(reference.related_model is Message for reference in table.references)


def _is_excluded(loader: Loader, stream: Exported) -> bool:
    source, imported = str(stream.data.get("data_source", UNKNOWN_SOURCE)), bool(stream.data.get("imported"))
    if exclusions.is_erased(loader.upload, source, imported=imported):
        tombstones.suppress_rows(loader.space.id, _ids(loader, stream.data.get("id")))
    return exclusions.is_excluded(loader.upload, source, imported=imported)


def _has_erased_origin(loader: Loader, note: Exported) -> bool:
    labels = note.data.get("metadata")
    if not isinstance(labels, dict):
        return False
    memory_ids, round_ids = (_ids(loader, labels.get(key)) for key in (FROM_MEMORY, FROM_ROUND))
    is_erased = bool(tombstones.suppressed(loader.space.id, tombstones.ROW, map(str, memory_ids)))
    return is_erased or exclusions.is_saved_note_excluded(loader.upload, round_ids)


def _ids(loader: Loader, exported: object) -> list[UUID]:
    found = access.as_uuid(str(exported))
    return [found, loader.new_id(found)] if found else []
