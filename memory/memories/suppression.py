"""What was rejected or erased isn't stored again, nor is the same with one word more or less.

Only the frozen key outlasts a change of the parser. The other keys are made again for what was rejected, and can't be
for what was erased.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from uuid import UUID

from memory.language import statements
from memory.memories.models import Memory, MemorySource
from memory.suppression import tombstones
from memory.suppression.wording import frozen_key

KIND = "memory"
MOST_COMPARED = 500


def suppress(memory: Memory) -> None:
    """Call it before the memory's sources are deleted: their quotes are suppressed too."""
    tombstones.suppress(memory.space_id, KIND, _tombstone_keys(memory))


def unsuppress(memory: Memory) -> None:
    for key in _tombstone_keys(memory):
        tombstones.unsuppress(memory.space_id, KIND, key)


def is_suppressed(memory: Memory, other_wordings: Iterable[str] = ()) -> bool:
    return bool(tombstones.suppressed(memory.space_id, KIND, _sought_keys(memory, other_wordings)))


def find_rejected(memory: Memory, other_wordings: Iterable[str] = ()) -> Memory | None:
    """Finds the rejected memory that suppresses this one. What was erased has left none."""
    sought = _sought_keys(memory, other_wordings)
    rejected = Memory.objects.filter(space=memory.space_id, status=Memory.Status.REJECTED, own=memory.own)
    latest = rejected.order_by("-touched_at").prefetch_related("sources")[:MOST_COMPARED]
    return next((other for other in latest if sought & _tombstone_keys(other)), None)


def standalone_quotes(sources: Sequence[MemorySource]) -> list[str]:
    """A question or a short answer stands for nothing alone: rejecting one "Yes" must not suppress the next."""
    return [] if any(source.is_context for source in sources) else [source.quote for source in sources]


def suppressed_among(space_id: UUID, memories: Iterable[Memory], *, besides: Iterable[Memory]) -> list[Memory]:
    """The tombstones that `besides` account for don't count."""
    keys = {memory: _sought_keys(memory) for memory in memories}
    if found := tombstones.suppressed(space_id, KIND, set().union(*keys.values())):
        found = found.difference(*map(_tombstone_keys, besides))
    return [memory for memory, own in keys.items() if own & found]


def _tombstone_keys(memory: Memory) -> set[str]:
    texts = [memory.text, *standalone_quotes(list(memory.sources.all()))]
    return _keys(memory, texts, [memory.happened_on], whole=("whole",), shortened="shortened")


def _sought_keys(memory: Memory, other_wordings: Iterable[str] = ()) -> set[str]:
    """Words that were turned down with no day are suppressed on every day."""
    texts, days = [memory.text, *other_wordings], {memory.happened_on, None}
    return _keys(memory, texts, days, whole=("whole", "shortened"), shortened="whole")


def _keys(
    memory: Memory, texts: Iterable[str], days: Iterable[date | None], *, whole: tuple[str, ...], shortened: str
) -> set[str]:
    """Two shortened forms never meet, or "green tea" would suppress "black tea"."""
    # The same words on another day tell of another event.
    scopes = [("" if memory.own else memory.speaker) + (f"\n{day}" if day else "") for day in days]
    keys = set()
    for text in set(texts):
        statement = statements.read(text)
        same = (frozen_key(text), *statement.twin_keys, statement.gist)
        keys |= {f"{scope}\n{form}\n{key}" for scope in scopes for form in whole for key in same}
        keys |= {f"{scope}\n{shortened}\n{key}" for scope in scopes for key in statement.shortened_gists}
    return keys
