"""What was rejected or erased isn't stored again, nor is the same with one word more or less.

Only the frozen key outlasts a change of the parser. The other keys are made again for what was rejected, and can't be
for what was erased.
"""

from collections.abc import Iterable
from uuid import UUID

from memory.language import statements
from memory.memories.models import Memory
from memory.suppression import tombstones
from memory.suppression.wording import frozen_key

KIND = "memory"


def suppress(memory: Memory) -> None:
    """Call it before the memory's sources are deleted: their quotes are buried too."""
    tombstones.suppress(memory.space_id, KIND, _tombstone_keys(memory))


def unsuppress(memory: Memory) -> None:
    for key in _tombstone_keys(memory):
        tombstones.unsuppress(memory.space_id, KIND, key)


def is_suppressed(memory: Memory, quotes: Iterable[str] = ()) -> bool:
    keys = _keys(memory, [memory.text, *quotes], whole=("whole", "shortened"), shortened="whole")
    return bool(tombstones.suppressed(memory.space_id, KIND, keys))


def suppressed_among(space_id: UUID, memories: Iterable[Memory], *, besides: Iterable[Memory]) -> list[Memory]:
    """The graves that `besides` account for don't count."""
    keys = {
        memory: _keys(memory, [memory.text], whole=("whole", "shortened"), shortened="whole") for memory in memories
    }
    if graves := tombstones.suppressed(space_id, KIND, set().union(*keys.values())):
        graves = graves.difference(*map(_tombstone_keys, besides))
    return [memory for memory, own in keys.items() if own & graves]


def _tombstone_keys(memory: Memory) -> set[str]:
    texts = [memory.text, *memory.sources.values_list("quote", flat=True)]
    return _keys(memory, texts, whole=("whole",), shortened="shortened")


def _keys(memory: Memory, texts: Iterable[str], *, whole: tuple[str, ...], shortened: str) -> set[str]:
    """Two shortened forms never meet, or "green tea" would bury "black tea"."""
    person = "" if memory.own else memory.speaker
    keys = set()
    for text in set(texts):
        statement = statements.read(text)
        same = (frozen_key(text), *statement.twin_keys, statement.gist)
        keys |= {f"{person}\n{form}\n{key}" for form in whole for key in same}
        keys |= {f"{person}\n{shortened}\n{key}" for key in statement.shortened_gists}
    return keys
