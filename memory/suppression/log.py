from collections.abc import Iterable
from uuid import UUID

from memory.suppression.models import Erasure

Kind = Erasure.Kind


def record(kind: Erasure.Kind, ids: Iterable[UUID], **details: bool | list[list[int]] | None) -> None:
    """Adds to the log that a restore replays. Call it in the transaction of the erasure.

    An older version replays this log when an upgrade is taken back, and fails on a kind or a detail that it lacks.
    """
    entries = [Erasure(kind=kind, target_id=target_id, details=details) for target_id in ids]
    Erasure.objects.bulk_create(entries, batch_size=1000)
