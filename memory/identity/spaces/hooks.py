"""Higher floors follow a policy through these. `config.wiring.hooks` sets them."""

from collections.abc import Callable

from memory.identity.models import Application, Space

# These run in the transaction that changed the profile fields of an application, a space or one of the space's rules.
fields_changed: list[Callable[[Application | Space], None]] = []


def announce_fields(owner: Application | Space) -> None:
    for hook in fields_changed:
        hook(owner)
