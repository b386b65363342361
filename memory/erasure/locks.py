from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from memory.conversations.models import Stream
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.transfer.uploads.models import Import


def lock_imports_and_streams(space_ids: Iterable[Any]) -> None:
    """Call it before opening a ledger. Reflection locks in the same order, so it learns nothing from erased words."""
    lock_imports(space_ids)
    _lock(Stream.objects.filter(space__in=space_ids))


def lock_stream_to_delete(actor: Actor, stream_id: Reference) -> Stream:
    lock_imports([access.get_writable(actor, Stream, stream_id).space_id])
    return access.get_writable(actor, Stream, stream_id, lock=True)


def lock_imports(space_ids: Iterable[Any]) -> None:
    """Call it before locking a stream, since an import's batch holds its row while it waits for a stream."""
    _lock(Import.objects.filter(space__in=space_ids, finished_at=None))


def _lock(rows: QuerySet[Any]) -> None:
    list(rows.select_for_update(no_key=True).order_by("id").values_list("id"))
