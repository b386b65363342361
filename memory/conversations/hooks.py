"""Higher floors hear through these of a round's changed outcome. `config.wiring.hooks` fills these lists."""

from collections.abc import Callable

from memory.conversations.models import Round
from memory.identity.access import Actor

# In the transaction that marks a round as an error, or takes that mark away again.
round_marked_error: list[Callable[[Actor, Round], None]] = []
round_restored: list[Callable[[Actor, Round], None]] = []
