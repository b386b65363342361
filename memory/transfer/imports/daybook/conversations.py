"""These functions load streams, rounds and messages, which go at the end of conversations that the space has."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import SET_NULL, QuerySet
from django.utils.translation import gettext as _

from memory.conversations.indexing import index_messages
from memory.conversations.messages import ToolCall
from memory.conversations.models import Message, Round, Stream, Thread
from memory.core.base_models import Row
from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.identity.models import User
from memory.language.masking import masked
from memory.language.restatements import restating
from memory.memories import events, quotes, suppression
from memory.memories.models import Memory
from memory.suppression.models import Tombstone
from memory.suppression.tombstones import suppressed
from memory.transfer.imports.daybook import expired_rounds
from memory.transfer.imports.daybook.decoding import read_value
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.loader import Loader


def check_stream(loader: Loader, stream: Stream, record: Mapping[str, Any]) -> None:
    check_name("data_source", stream.data_source)
    stream.session_id = stream.make_session_id()


def check_round(loader: Loader, round_: Round, record: Mapping[str, Any]) -> None:
    if round_.items and not _are_items(round_.items):
        round_.items = ""  # The items can be made again from the round's messages.
    if "expires_at" in record:
        round_.expiry_is_fixed = True
        round_.fixed_expiry = read_value(Round._meta.get_field("fixed_expiry"), record["expires_at"], name="expires_at")


def lock_for_threads(threads: list[Thread]) -> None:
    _lock(Stream.objects.filter(id__in={thread.stream_id for thread in threads}))


def lock_for_rounds(rounds: list[Round]) -> None:
    _lock(Stream.objects.filter(id__in=_threads({round_.thread_id for round_ in rounds}).values("stream")))


def lock_for_messages(messages: list[Message]) -> None:
    """Finds the streams through the messages' rounds, which may have moved to the archive."""
    rounds = Round.objects.filter(id__in={message.round_id for message in messages})
    _lock(Stream.objects.filter(id__in=rounds.values("thread__stream")))


def admit_rounds(loader: Loader, rounds: list[Round]) -> list[Round]:
    """A round whose expiry is what this space would give it follows the space's retention from now on."""
    threads = _threads({round_.thread_id for round_ in rounds}).in_bulk()
    rounds = [round_ for round_ in rounds if round_.thread_id in threads]
    for round_ in rounds:
        round_.thread = threads[round_.thread_id]
    rounds = expired_rounds.without_duplicates(loader, rounds)
    expired = {round_.id for round_ in rounds if expired_rounds.has_expired(round_)}
    archived = expired_rounds.move_to_archive(loader, [round_ for round_ in rounds if round_.id in expired])
    rounds = [round_ for round_ in rounds if round_.id not in expired or round_.id in archived]
    for round_ in rounds:
        if round_.fixed_expiry == round_.usual_expiry or round_.thread.stream.imported:
            round_.expiry_is_fixed, round_.fixed_expiry = False, None
    _number(loader, rounds, place="index", last="last_index", moved=archived)
    return rounds


def check_message(loader: Loader, message: Message, record: Mapping[str, Any]) -> None:
    for call in message.tool_calls:
        is_whole = isinstance(call, dict) and call.keys() == ToolCall.__required_keys__
        if not is_whole or not all(isinstance(value, str) for value in call.values()):
            raise Invalid("tool_calls", _("Has the wrong type."))
        call["arguments"] = masked(call["arguments"])
    message.content = masked(message.content)


def admit_messages(loader: Loader, messages: list[Message]) -> list[Message]:
    erased = suppressed(loader.space.id, "message", {message.fingerprint for message in messages} - {""})
    added = loader.added(message.round_id for message in messages)
    quotes.refresh_rounds(
        {message.round_id for message in messages if message.fingerprint in erased and message.round_id in added}
    )
    thread_of = dict(Round.objects.filter(id__in=added).values_list("id", "thread"))
    messages = [message for message in messages if message.fingerprint not in erased and message.round_id in thread_of]
    moved = {message.id for message in messages if message.thread_id != thread_of[message.round_id]}
    for message in messages:
        message.thread_id = thread_of[message.round_id]
    messages = _without_repeats(messages)
    _number(loader, messages, place="sequence", last="last_sequence", moved=moved)
    return messages


def settle_messages(messages: list[Message]) -> None:
    index_messages(messages)
    _rejoin_sources(messages)
    _blank_erased_memories(messages)
    exclusions.blank_erased(messages)


def find_empty(loader: Loader) -> dict[type[Row], list[UUID]]:
    """Finds the rounds, threads and streams whose messages were all left out, or moved to the archive."""
    rounds = loader.added_rows(Round).filter(messages=None)
    threads = [*loader.added_rows(Thread).filter(rounds=None).values_list("id", flat=True)]
    threads += rounds.values_list("thread", flat=True).distinct()
    streams = [*loader.added_rows(Stream).filter(threads=None).values_list("id", flat=True)]
    streams += _threads(threads).values_list("stream", flat=True).distinct()
    return {Round: list(rounds.values_list("id", flat=True)), Thread: threads, Stream: streams}


def drop_empty(found: Mapping[type[Row], list[UUID]]) -> Counter[type[Row]]:
    """Returns how many rows were deleted. A live request may have written to some since they were found."""
    _lock(Stream.objects.filter(id__in=found[Stream]))
    dropped = Counter[type[Row]]()
    levels: dict[type[Row], str] = {Round: "messages", Thread: "rounds", Stream: "threads"}
    for model, contents in levels.items():
        dropped[model] = model._default_manager.filter(id__in=found[model], **{contents: None}).delete()[0]
    return dropped


def _threads(ids: Collection[UUID]) -> QuerySet[Thread]:
    return Thread.objects.filter(id__in=ids).select_related("stream")


def _lock(streams: QuerySet[Stream]) -> None:
    list(streams.select_for_update(no_key=True).order_by("id").values_list("id"))


def _without_repeats(messages: list[Message]) -> list[Message]:
    """What was said live may also have been imported from a transcript, into the conversation that it now joins."""
    threads, fingerprints = {each.thread_id for each in messages}, {each.fingerprint for each in messages} - {""}
    stored = Message.objects.filter(thread__in=threads, fingerprint__in=fingerprints).exclude(fingerprint="")
    known, new = set(stored.values_list("thread", "fingerprint")), []
    for message in messages:
        if not message.fingerprint or (message.thread_id, message.fingerprint) not in known:
            known.add((message.thread_id, message.fingerprint))
            new.append(message)
    return new


def _are_items(text: str) -> bool:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(items, list) and all(isinstance(item, dict) for item in items) and masked(text) == text


def _number(loader: Loader, rows: Sequence[Round | Message], *, place: str, last: str, moved: set[UUID]) -> None:
    threads = Thread.objects.in_bulk({row.thread_id for row in rows})
    added = loader.added(threads)
    for row in rows:
        thread = threads[row.thread_id]
        if thread.id not in added or row.id in moved:
            setattr(row, place, getattr(thread, last) + 1)
        setattr(thread, last, max(getattr(thread, last), getattr(row, place)))
    Thread.objects.bulk_update(threads.values(), [last])


def _rejoin_sources(messages: Sequence[Message]) -> None:
    """Links the quotes of memories and signals back to a message that had expired here, and has now returned."""
    said_at = defaultdict(list)
    for message in messages:
        said_at[message.at].append(message)
    for model in _quoting_models():
        orphans = model.objects.filter(message=None, at__in=said_at, **{model.space_path: messages[0].space_id})
        for source in (sources := list(orphans)):
            source.message = next((each for each in said_at[source.at] if source.quote in each.content), None)
        model.objects.bulk_update([source for source in sources if source.message], ["message"])


def _blank_erased_memories(messages: Sequence[Message]) -> None:
    """A memory that was erased after its round had expired left no mark for the round, only hashes of its words."""
    space = messages[0].space
    if not Tombstone.objects.filter(space=space, kind=suppression.KIND).exists():
        return
    archives = Thread.objects.filter(id__in={each.thread_id for each in messages}, stream__imported=True).in_bulk()
    owner = space.owner
    said = {
        _as_event(clause, message, owner): message.round_id
        for message in messages
        if message.role == Message.Role.USER and message.thread_id in archives
        for clause in restating.clauses_of(message.content)
    }
    # A rejection suppresses its words too, but leaves the conversation as it was.
    rejected = Memory.objects.filter(space=space, status=Memory.Status.REJECTED)
    found = suppression.suppressed_among(space.id, list(said), besides=rejected)
    erased = [quotes.ErasedStatement(restating.Statement([f"{each.text}."]), {said[each]}) for each in found]
    quotes.blank_statements(space, erased)


def _as_event(clause: str, message: Message, author: User) -> Memory:
    """With a day, it meets the tombstones of that day's events as well as those of other memories."""
    said = Memory(
        space_id=message.space_id, text=clause, at=message.at, author=author, own=message.own, speaker=message.speaker
    )
    said.happened_on = events.day_told(said, message.content, message.content.find(clause))
    return said


def _quoting_models() -> list[Any]:
    return [relation.related_model for relation in Message._meta.related_objects if relation.on_delete is SET_NULL]
