"""A message may return from an export to a space where it had expired, and where what it taught lived on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import SET_NULL

from memory.rounds.models import Message


def rejoin_sources(messages: Sequence[Message]) -> None:
    """Gives back their message to the quotes, of memories and of signals, that outlived it."""
    said_at = defaultdict(list)
    for message in messages:
        said_at[message.at].append(message)
    for model in _quoting_models():
        orphans = model.objects.filter(message=None, at__in=said_at, **{model.space_path: messages[0].space_id})
        for source in (sources := list(orphans)):
            source.message = next((each for each in said_at[source.at] if source.quote in each.content), None)
        model.objects.bulk_update([source for source in sources if source.message], ["message"])


def _quoting_models() -> list[Any]:
    return [relation.related_model for relation in Message._meta.related_objects if relation.on_delete is SET_NULL]
