"""Higher floors follow and classify memories through these. `config.wiring.hooks` sets them."""

from collections.abc import Callable, Sequence

from memory.identity.access import Actor
from memory.identity.models import Space
from memory.memories.models import Memory

# These run in the transaction that made or changed the memories, whoever did it.
memories_changed: list[Callable[[Space, Sequence[Memory]], None]] = []

# These read the text of a memory that is written without a kind, and of a lesson without a severity.
guess_kind: Callable[[str], str]
guess_severity: Callable[[str], str]

# This gives the language in which an actor reads the labels of categories.
reader_language: Callable[[Actor], str]
