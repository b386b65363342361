"""Groups an upload's records into batches, each small enough for one transaction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from memory.imports.records import Document, Item, Position, Record, Said

BATCH_ITEMS = 500
BATCH_BYTES = 4 * 1024**2
# A note costs about as much to write as this many messages.
DOCUMENT_WEIGHT = 10


@dataclass
class Batch:
    items: list[Item] = field(default_factory=list)
    parts_finished: int = 0
    end: Position = field(default_factory=Position)  # In the first file that isn't finished.
    size: int = 0
    weight: int = 0

    @property
    def fullness(self) -> float:
        return max(self.weight / BATCH_ITEMS, self.size / BATCH_BYTES)


def batches(parts: Iterable[Iterable[Record]], start: Position) -> Iterator[Batch]:
    """The first of the parts is being read from `start`. The last batch may be empty."""
    batch = Batch(end=start)
    for records in parts:
        for record in records:
            # A full batch waits a little for the end of an exchange, so that a question and its answer share a round.
            if batch.fullness >= (1 if _opens_an_exchange(record) else 2):
                yield batch
                batch = Batch(end=batch.end)
            batch.items += record.items
            batch.weight += sum(DOCUMENT_WEIGHT if isinstance(item, Document) else 1 for item in record.items)
            batch.size += record.end.offset - batch.end.offset
            batch.end = record.end
        batch.parts_finished, batch.end = batch.parts_finished + 1, Position()
    yield batch


def _opens_an_exchange(record: Record) -> bool:
    return any(not isinstance(item, Said) or item.message["role"] == "user" for item in record.items[:1])
