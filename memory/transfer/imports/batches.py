"""This module groups records into batches, each so small that a request which needs its locks hardly waits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from memory.transfer.uploads.records import Document, Exported, Item, Position, Record, Said

BATCH_ITEMS = 100
BATCH_BYTES = 256 * 1024
# A note costs about as much to write as this many messages.
DOCUMENT_WEIGHT = 10


@dataclass
class Batch:
    items: list[Item] = field(default_factory=list)
    parts_finished: int = 0
    end: Position = field(default_factory=Position)  # It lies in the first file that isn't finished.
    size: int = 0
    weight: int = 0

    @property
    def fullness(self) -> float:
        return max(self.weight / BATCH_ITEMS, self.size / BATCH_BYTES)

    def ends_before(self, item: Item | None) -> bool:
        if isinstance(item, Exported) and any(
            isinstance(each, Exported) and each.file != item.file for each in self.items
        ):
            return True
        # A full batch waits a little for the end of an exchange, so that a question and its answer share a round.
        opens_an_exchange = item is not None and (not isinstance(item, Said) or item.message["role"] == "user")
        return self.fullness >= (1 if opens_an_exchange else 2)


def batches(parts: Iterable[Iterable[Record]], start: Position) -> Iterator[Batch]:
    """The first of the parts is being read from `start`. The last batch may be empty."""
    batch = Batch(end=start)
    for records in parts:
        for record in records:
            for item, size, end in _steps(record, batch.end):
                if batch.ends_before(item):
                    yield batch
                    batch = Batch(end=batch.end)
                if item:
                    batch.items.append(item)
                    batch.weight += DOCUMENT_WEIGHT if isinstance(item, Document) else 1
                batch.size, batch.end = batch.size + size, end
        batch.parts_finished, batch.end = batch.parts_finished + 1, Position()
    yield batch


def _steps(record: Record, start: Position) -> Iterator[tuple[Item | None, int, Position]]:
    """Yields each unwritten item, its size, and where to resume after it. One record may be a whole long chat."""
    size = record.end.offset - start.offset
    if not record.items:
        yield None, size, record.end
    for number, item in enumerate(record.items[start.items :], start.items + 1):
        # Most of an exported conversation's bytes are often tool results, which are left out.
        text = item.message.get("content") if isinstance(item, Said) and len(record.items) > 1 else None
        end = record.end if number == len(record.items) else replace(start, items=number)
        yield item, len(text) if isinstance(text, str) else size // len(record.items), end
