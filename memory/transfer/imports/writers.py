"""The writers store a batch of what a reader yielded: messages as imported conversations, and Markdown as notes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from memory.conversations.entities import round_entities
from memory.conversations.indexing import index_messages
from memory.conversations.models import Message, Round, Stream, Thread
from memory.identity.access import Actor
from memory.suppression.tombstones import suppressed
from memory.transfer.imports import speakers
from memory.transfer.imports.entries import Entry, prepare
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.records import Document, Item, Outcome, Problem
from memory.transfer.vaults.importing import import_files

ROWS_PER_INSERT = 1000


def write_messages(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    """Imported messages go into streams of their own, which never expire or join a live history."""
    entries, problems = prepare(upload, items)
    by_people = [entry.message for entry in entries if entry.message.role == Message.Role.USER]
    speakers.remember(upload, (message.speaker for message in by_people))
    by_source: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_source[entry.data_source].append(entry)
    added = [
        _write_stream(upload, source, said)
        for source, said in sorted(by_source.items())
        if not exclusions.leaves_out(upload, source, (entry.fingerprint for entry in said))
    ]
    conversations, messages = sum(count for count, _ in added), sum(count for _, count in added)
    return Outcome(conversations, messages, known=len(entries) - messages, problems=problems)


def write_notes(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    files = [(item.path, item.data) for item in items if isinstance(item, Document)]
    imported = import_files(actor, space=upload.space_id, files=files)
    problems = [item for item in items if isinstance(item, Problem)]
    problems += [Problem(event.path, event.detail) for event in imported.problems]
    return Outcome(notes=imported.added, known=imported.known, problems=problems)


def end_conversations(upload: Import) -> None:
    """Ends the imported conversations, so that reflection needn't wait for them to go quiet."""
    written = Thread.objects.filter(space_id=upload.space_id, stream__imported=True, written_at__gte=upload.created_at)
    written.filter(ended_at=None).update(ended_at=timezone.now())


def _write_stream(upload: Import, data_source: str, entries: Sequence[Entry]) -> tuple[int, int]:
    """Returns how many conversations and messages are new."""
    # The lock keeps two imports, or an import and a clear, from working on the stream at once.
    streams = Stream.objects.select_for_update(no_key=True)
    stream = streams.get_or_create(space_id=upload.space_id, data_source=data_source, imported=True)[0]
    found = stream.threads.filter(conversation__in={entry.conversation for entry in entries})
    existing = {thread.conversation: thread for thread in found}
    threads, rounds, messages = [], [], []
    for conversation, new in _unknown(upload, entries).items():
        # Only a new thread takes the title: an erasure may have blanked the old one's.
        thread = existing.get(conversation) or Thread(
            space_id=upload.space_id, stream=stream, conversation=conversation, title=new[0].title
        )
        thread.written_at, thread.ended_at = timezone.now(), None
        threads.append(thread)
        at = new[0].at or _latest_time(thread) or upload.created_at
        for exchange in _exchanges(new):
            round_, said = _build_round(upload, thread, exchange, at)
            at = said[-1].at
            rounds.append(round_)
            messages += said
    changing = ["written_at", "ended_at", "last_index", "last_sequence"]
    Thread.objects.bulk_create(threads, update_conflicts=True, unique_fields=["id"], update_fields=changing)
    Round.objects.bulk_create(rounds, ROWS_PER_INSERT)
    Message.objects.bulk_create(messages, ROWS_PER_INSERT)
    index_messages(messages)
    exclusions.blank_erased(messages)
    return sum(thread.conversation not in existing for thread in threads), len(messages)


def _unknown(upload: Import, entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Returns the entries that are neither stored nor erased, by conversation."""
    fingerprints = {each for entry in entries for each in entry.fingerprints}
    names = {entry.conversation for entry in entries}
    archives = list(Stream.objects.filter(space_id=upload.space_id, imported=True))
    threads = list(Thread.objects.filter(stream__in=archives, conversation__in=names))
    stored = Message.objects.filter(thread__in=threads, fingerprint__in=fingerprints).exclude(fingerprint="")
    known = set(stored.values_list("fingerprint", flat=True))
    known |= (erased := suppressed(upload.space_id, "message", fingerprints - known))
    # A conversation may have come without its images. One can't be put back between the words, nor outlive them.
    last_known = {entry.conversation: place for place, entry in enumerate(entries) if entry.fingerprints & known}
    gone = {entry.conversation for entry in entries if entry.fingerprints & erased}
    gone -= {thread.conversation for thread in threads}
    unknown, taken = defaultdict(list), set()
    for place, entry in enumerate(entries):
        is_stray = entry.is_wordless and (place < last_known.get(entry.conversation, 0) or entry.conversation in gone)
        if not (entry.fingerprints & known or entry.fingerprint in taken or is_stray):
            taken.add(entry.fingerprint)
            unknown[entry.conversation].append(entry)
    return unknown


def _latest_time(thread: Thread) -> datetime | None:
    if not thread.last_sequence:
        return None
    return thread.messages.order_by("sequence").values_list("at", flat=True).last()


def _exchanges(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """An exchange is what a person said, with the system text before it and the replies after it."""
    exchange: list[Entry] = []
    for entry in entries:
        opens = (
            entry.message.role == Message.Role.USER and exchange and exchange[-1].message.role != Message.Role.SYSTEM
        )
        if opens or len(exchange) == settings.DAYBOOK_MAX_ROUND_MESSAGES:
            yield exchange
            exchange = []
        exchange.append(entry)
    yield exchange


def _build_round(
    upload: Import, thread: Thread, exchange: Sequence[Entry], at: datetime
) -> tuple[Round, list[Message]]:
    """A message with no time takes that of the one before it. Rows bear the import's time, by which it finds them."""
    row = {"space_id": upload.space_id, "thread": thread, "created_at": upload.created_at}
    thread.last_index += 1
    round_ = Round(**row, index=thread.last_index, at=exchange[0].at or at, author_id=upload.user_id)
    round_.entities = round_entities((entry.message for entry in exchange), upload.space.policy.glossary)
    messages = []
    for entry in exchange:
        said, at = entry.message, entry.at or at
        thread.last_sequence += 1
        messages.append(
            Message(
                **row,
                **vars(said),
                round=round_,
                sequence=thread.last_sequence,
                own=speakers.is_own(upload, said.role, said.speaker),
                at=at,
                fingerprint=entry.fingerprint,
            )
        )
    return round_, messages
