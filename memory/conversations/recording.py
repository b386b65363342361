"""This module is the write path of live rounds. It calls no model."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.conversations import window
from memory.conversations.entities import round_entities
from memory.conversations.indexing import index_messages
from memory.conversations.locks import lock_to_record
from memory.conversations.messages import NewMessage, as_first_masked, normalise
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round, Stream, Thread
from memory.core.errors import Invalid, TooLarge
from memory.core.validators import check_choice, check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.identity.spaces.projects import get_project
from memory.language.masking import masked_metadata
from memory.suppression.tombstones import suppressed

MOST_RECEIPTS = 100


@dataclass(frozen=True)
class Recorded:
    """When all the messages were repeats, `stored` is false and the rest tells of the round that holds them."""

    session_id: str
    stored: bool = False
    id: UUID | None = None
    index: int | None = None
    expires_at: datetime | None = None


@transaction.atomic
def record_round(
    actor: Actor,
    *,
    messages: Sequence[Mapping[str, Any]],
    data_source: str | None = None,
    conversation: str | None = None,
    project: Reference | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
    receipts: Sequence[Reference] | None = None,
    outcome: str = Round.Outcome.SUCCESS,
) -> Recorded:
    space = access.writable_space(actor, None)
    data_source, conversation = check_address(data_source, conversation)
    said = check_messages(messages)
    round_ = Round(
        space=space,
        author=actor.user,
        project=get_project(actor, project=project) if project else None,
        outcome=check_outcome(outcome),
        metadata=masked_metadata("metadata", metadata),
        receipt_ids=_check_receipts(receipts or ()),
    )
    if outcome == Round.Outcome.ERROR or not said:
        return Recorded(Stream(space=space, data_source=data_source).make_session_id())
    first_masked = as_first_masked(messages, said) if any(message.source_id for message in said) else said
    fingerprints = [_fingerprints(data_source, conversation, *forms) for forms in zip(said, first_masked, strict=True)]
    thread = open_thread(space, data_source, conversation)
    new = _without_repeats(thread, said, fingerprints)
    if not new:
        holder = _messages_known_as(thread, set().union(*fingerprints)).last()
        repeat = _recorded(holder.round, stored=False) if holder else Recorded(thread.stream.session_id)
        transaction.set_rollback(True)  # So that no empty stream or conversation is left.
        return repeat
    # The clock is read under the lock, so that times rise with indexes.
    round_.thread, round_.at = thread, at or timezone.now()
    store_round(actor, round_, new)
    return _recorded(round_, stored=True)


def open_thread(space: Space, data_source: str, conversation: str) -> Thread:
    """Returns the thread, with its stream locked. The caller has checked the rights."""
    stream = lock_to_record(space, data_source)
    return stream.threads.get_or_create(conversation=conversation, defaults={"space": space})[0]


def store_round(actor: Actor, round_: Round, said: Sequence[tuple[str, NewMessage]]) -> None:
    """Stores the round at the end of an open thread. `said` pairs each fingerprint with its message."""
    thread = round_.thread
    thread.last_index = round_.index = thread.last_index + 1
    round_.entities = round_entities((message for _fingerprint, message in said), round_.space.policy.glossary)
    round_.save(force_insert=True)
    stored = store_messages(round_, said)
    audit.record(actor, "round.create", round_, messages=len(stored))
    window.queue_summaries(thread)


def store_messages(round_: Round, said: Sequence[tuple[str, NewMessage]]) -> list[Message]:
    thread = round_.thread
    row = {"space": round_.space, "thread": thread, "round": round_, "at": round_.at}
    messages = Message.objects.bulk_create(
        Message(**row, **vars(message), sequence=sequence, fingerprint=fingerprint)
        for sequence, (fingerprint, message) in enumerate(said, thread.last_sequence + 1)
    )
    thread.last_sequence = messages[-1].sequence
    thread.written_at, thread.ended_at = timezone.now(), None
    thread.save(update_fields=["last_index", "last_sequence", "written_at", "ended_at"])
    index_messages(messages)
    return messages


def check_address(data_source: str | None, conversation: str | None) -> tuple[str, str]:
    source = check_name("data_source", data_source or "", blank=True)
    return source if source.strip() else UNKNOWN_SOURCE, check_name("conversation", conversation or "", blank=True)


def check_outcome(outcome: str) -> str:
    return check_choice("outcome", outcome, Round.Outcome.values)


def check_messages(messages: Sequence[Mapping[str, Any]]) -> list[NewMessage]:
    if not messages:
        raise Invalid("messages", _("Send at least one message."))
    _check_count(messages)
    said = [piece for place, message in enumerate(messages) for piece in normalise(message, place=f"messages.{place}.")]
    _check_count(said)
    return said


def _check_count(messages: Sequence[object]) -> None:
    if len(messages) > (limit := settings.DAYBOOK_MAX_ROUND_MESSAGES):
        reason = _("More than the limit of %(limit)s messages and tool results in a round.") % {"limit": limit}
        raise TooLarge.of("messages", reason)


def _check_receipts(receipts: Sequence[Reference]) -> list[UUID]:
    ids = [found for found in map(access.as_uuid, receipts) if found]
    if len(ids) < len(receipts) or len(ids) > MOST_RECEIPTS:
        raise Invalid("receipts", _("Must be at most %(limit)s ids of receipts.") % {"limit": MOST_RECEIPTS})
    return list(dict.fromkeys(ids))


def _fingerprints(data_source: str, conversation: str, message: NewMessage, first_masked: NewMessage) -> list[str]:
    """Returns today's fingerprint, then any older one. With no id there is none: people do say things twice."""
    if not message.source_id:
        return []
    fingerprints = []
    for form in [message] if first_masked == message else [message, first_masked]:
        content = [form.role, form.content, form.tool_calls, form.tool_call_id]
        identity = json.dumps([data_source, conversation, form.source_id, *content], sort_keys=True)
        fingerprints.append(hashlib.sha256(identity.encode()).hexdigest())
    return fingerprints


def _without_repeats(
    thread: Thread, said: Sequence[NewMessage], fingerprints: Sequence[list[str]]
) -> list[tuple[str, NewMessage]]:
    """An agent that sends its whole transcript each turn must not bring back what its user erased."""
    known: set[str] = set()
    if sought := set().union(*fingerprints):
        known.update(_messages_known_as(thread, sought).values_list("fingerprint", flat=True))
        known.update(suppressed(thread.space_id, "message", sought))
    new = []
    for message, own in zip(said, fingerprints, strict=True):
        if known.isdisjoint(own):
            known.update(own[:1])
            new.append((own[0] if own else "", message))
    return new


def _messages_known_as(thread: Thread, fingerprints: set[str]) -> QuerySet[Message]:
    return thread.messages.filter(fingerprint__in=fingerprints).exclude(fingerprint="").order_by("sequence")


def _recorded(round_: Round, *, stored: bool) -> Recorded:
    return Recorded(round_.thread.stream.session_id, stored, round_.id, round_.index, round_.expires_at)
