"""Higher floors hear through these lists that a round has changed. `config.wiring.hooks` fills them."""

from collections.abc import Callable

from memory.conversations.models import Message, Round
from memory.identity.access import Actor

# These run in the transaction that marks a round as an error, or takes that mark away again.
round_marked_error: list[Callable[[Actor, Round], None]] = []
round_restored: list[Callable[[Actor, Round], None]] = []
# These run when words are blanked in a message or it is popped, and get the text that is left.
message_shortened: list[Callable[[Message, str], None]] = []
