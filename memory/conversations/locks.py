"""Recording and learning share a stream's lock, so neither waits for the other. All that change or delete its rounds
take it alone, with `select_for_update`. It comes before the ledger's."""

from uuid import UUID

from memory.conversations.models import Stream
from memory.core import sql
from memory.identity.models import Space

_SHARE = "SELECT FROM memory_stream WHERE id = %(id)s FOR SHARE"
_SHARE_LIVE = f"""
    SELECT {sql.columns(Stream)} FROM memory_stream
    WHERE space_id = %(space)s AND data_source = %(source)s AND NOT imported FOR SHARE
"""
_RECORD_ALONE = "SELECT pg_advisory_xact_lock(hashtextextended(%(name)s, 0))"


def share_stream(stream_id: UUID) -> None:
    """Until the transaction ends, none of the stream's rounds is erased, edited or marked as an error."""
    sql.execute(_SHARE, {"id": stream_id})


def lock_to_record(space: Space, data_source: str) -> Stream:
    """Returns the live stream, which is made if need be. One caller at a time adds rounds to it."""
    sql.execute(_RECORD_ALONE, {"name": f"record:{space.id}:{data_source}"})
    while True:
        for row in sql.fetch(_SHARE_LIVE, {"space": space.id, "source": data_source}):
            if stream := sql.next_instance(Stream, iter(row)):
                return stream
        Stream.objects.get_or_create(space=space, data_source=data_source, imported=False)
