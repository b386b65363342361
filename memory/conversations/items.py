"""Items are the form in which a framework replays a conversation to its model. A round keeps them with its messages."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain, islice, product
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.conversations import hooks, item_shapes, recording, window
from memory.conversations.entities import round_entities
from memory.conversations.item_shapes import Item
from memory.conversations.messages import NewMessage
from memory.conversations.models import Message, Round
from memory.conversations.services import list_rounds, usable
from memory.core.errors import TooLarge
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.spaces.projects import get_project
from memory.language.masking import masked_metadata

MOST_ITEMS = 5000


@transaction.atomic
def add_items(
    actor: Actor,
    *,
    items: Sequence[Mapping[str, Any]],
    data_source: str | None = None,
    conversation: str | None = None,
    project: Reference | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> int:
    """Returns how many rounds the items made. Unlike `record_round`, it keeps repeats."""
    space = access.writable_space(actor, None)
    address = recording.check_address(data_source, conversation)
    if len(items) > MOST_ITEMS:
        reason = _("More than the limit of %(limit)s items at once.") % {"limit": f"{MOST_ITEMS:,}"}
        raise TooLarge.of("items", reason)
    labels = {
        "project": get_project(actor, project=project) if project else None,
        "metadata": masked_metadata("metadata", metadata),
    }
    masked = [item_shapes.checked(f"items.{place}", item) for place, item in enumerate(items)]
    groups = item_shapes.into_rounds(masked, most=settings.DAYBOOK_MAX_ROUND_MESSAGES)
    rounds = [(group, item_shapes.as_messages(group)) for group in groups]
    if not rounds:
        return 0
    thread = recording.open_thread(space, *address)
    for group, said in rounds:
        round_ = Round(space=space, author=actor.user, thread=thread, at=timezone.now(), items=_dump(group), **labels)
        recording.store_round(actor, round_, [("", message) for message in said])
    return len(rounds)


def list_items(
    actor: Actor, *, data_source: str | None = None, conversation: str | None = None, last: int | None = None
) -> list[Item]:
    rounds = usable(list_rounds(actor, data_source=data_source, conversation=conversation, newest_first=True))
    backwards = chain.from_iterable(reversed(items_of(round_)) for round_ in rounds[:last])
    return list(islice(backwards, last))[::-1]


def items_of(round_: Round) -> list[Item]:
    """An erasure drops a round's items, since reasoning may put the erased words in any way."""
    items: list[Item] = json.loads(round_.items or "[]")
    return items or item_shapes.as_items([_said(message) for message in round_.messages.all()])


def shorten(round_: Round, items: Sequence[Item]) -> None:
    """The messages that remain keep their ids, which memories cite."""
    said, stored = item_shapes.as_messages(items), list(round_.messages.all())
    same = 0
    while same < min(len(said), len(stored)) and _said(said[same]) == _said(stored[same]):
        same += 1
    left = "\n".join(message.content for message in said[same:])
    for message, hook in product(stored[same:], hooks.message_shortened):
        hook(message, left)
    Message.objects.filter(id__in=[message.id for message in stored[same:]]).delete()
    if said[same:]:
        recording.store_messages(round_, [("", message) for message in said[same:]])
    entities = round_entities(said, round_.space.policy.glossary)
    Round.objects.filter(id=round_.id).update(items=_dump(items), entities=entities, summary="", summary_method="")
    window.queue_summaries(round_.thread)


def _said(message: Message | NewMessage) -> NewMessage:
    return NewMessage(message.role, message.content, tool_calls=message.tool_calls, tool_call_id=message.tool_call_id)


def _dump(items: Sequence[Item]) -> str:
    """Items are stored as text, because jsonb reorders keys, and a model's prompt cache would then miss."""
    return json.dumps(items, ensure_ascii=False)
