"""Adds to a round's entities the names that reflection finds. Those of tables and code are found as it is recorded."""

from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from memory.conversations.entities import MOST_ENTITIES
from memory.conversations.models import Round
from memory.core.validators import NAME_LENGTH


@transaction.atomic
def add_names(round_id: UUID, names: Iterable[str]) -> None:
    """A name that was erased since it was read is left out."""
    if not (round_ := Round.objects.filter(id=round_id).select_for_update(no_key=True).only("entities").first()):
        return
    said = "\n".join(round_.messages.values_list("content", flat=True))
    found: dict[str, str] = {}
    for name in (*round_.entities, *(name for name in names if name in said and len(name) <= NAME_LENGTH)):
        found.setdefault(name.casefold(), name)
    round_.entities = list(found.values())[:MOST_ENTITIES]
    round_.save(update_fields=["entities"])
