"""How streams, rounds and messages come in. They join the conversations that the space already has, at the end."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.erasure import quotes
from memory.errors import Invalid
from memory.exports.arrival import Arrival
from memory.exports.values import read_value
from memory.limits import check_name
from memory.rounds.messages import ToolCall, masked
from memory.rounds.models import Message, Round, Stream, Thread
from memory.tombstones.services import buried


def check_stream(arrival: Arrival, stream: Stream, record: Mapping[str, Any]) -> None:
    check_name("data_source", stream.data_source)
    stream.session_id = stream.make_session_id()


def check_round(arrival: Arrival, round_: Round, record: Mapping[str, Any]) -> None:
    if round_.items and not _are_items(round_.items):
        round_.items = ""  # They can be made again from its messages.
    if "expires_at" in record:
        round_.expiry_is_fixed = True
        round_.fixed_expiry = read_value(Round._meta.get_field("fixed_expiry"), record["expires_at"], name="expires_at")


def admit_rounds(arrival: Arrival, rounds: list[Round]) -> list[Round]:
    """One whose expiry is what this space would give it follows the space from now on."""
    threads = _number(arrival, rounds, place="index", last="last_index")
    for round_ in rounds:
        round_.thread = threads[round_.thread_id]
        if round_.fixed_expiry == round_.usual_expiry or round_.thread.stream.imported:
            round_.expiry_is_fixed, round_.fixed_expiry = False, None
    return rounds


def check_message(arrival: Arrival, message: Message, record: Mapping[str, Any]) -> None:
    for call in message.tool_calls:
        is_whole = isinstance(call, dict) and call.keys() == ToolCall.__required_keys__
        if not is_whole or not all(isinstance(value, str) for value in call.values()):
            raise Invalid("tool_calls", _("Has the wrong type."))
        call["arguments"] = masked(call["arguments"])
    message.content = masked(message.content)


def admit_messages(arrival: Arrival, messages: list[Message]) -> list[Message]:
    erased = buried(arrival.space.id, "message", {message.fingerprint for message in messages} - {""})
    added = arrival.added(message.round_id for message in messages)
    quotes.renew(
        {message.round_id for message in messages if message.fingerprint in erased and message.round_id in added}
    )
    thread_of = dict(Round.objects.filter(id__in=added).values_list("id", "thread"))
    messages = [
        message
        for message in messages
        if message.fingerprint not in erased and thread_of.get(message.round_id) == message.thread_id
    ]
    _number(arrival, messages, place="sequence", last="last_sequence")
    return messages


def drop_empty_rounds(rounds: QuerySet[Round]) -> None:
    rounds.filter(messages=None).delete()


def drop_empty_threads(threads: QuerySet[Thread]) -> None:
    threads.filter(rounds=None).delete()


def drop_empty_streams(streams: QuerySet[Stream]) -> None:
    streams.filter(threads=None).delete()


def _are_items(text: str) -> bool:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(items, list) and all(isinstance(item, dict) for item in items) and masked(text) == text


def _number(arrival: Arrival, rows: Sequence[Round | Message], *, place: str, last: str) -> dict[Any, Thread]:
    threads = Thread.objects.select_related("stream").in_bulk({row.thread_id for row in rows})
    added = arrival.added(threads)
    for row in rows:
        thread = threads[row.thread_id]
        if thread.id not in added:
            setattr(row, place, getattr(thread, last) + 1)
        setattr(thread, last, max(getattr(thread, last), getattr(row, place)))
    Thread.objects.bulk_update(threads.values(), [last])
    return threads
