"""A round that has outlived its expiry would be deleted the night it arrives, so it arrives as imported history."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from memory.conversations.models import Message, Round, Stream, Thread
from memory.memories.models import MemorySource
from memory.suppression import tombstones
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.loader import Loader

# With less than this left, the next cleanup or the one after would take it.
NEARLY_EXPIRED = timedelta(days=2)


def has_expired(round_: Round) -> bool:
    """Under a short retention every round is nearly expired, so the margin is at most half of its life."""
    expiry = None if round_.thread.stream.imported else round_.expires_at
    return expiry is not None and expiry - min(NEARLY_EXPIRED, (expiry - round_.at) / 2) <= timezone.now()


def move_to_archive(loader: Loader, rounds: Sequence[Round]) -> set[UUID]:
    """Moves each round to the imported conversation with its data source and name. Returns the ids of those moved."""
    for stream in {round_.thread.stream for round_ in rounds}:
        if exclusions.is_erased(loader.upload, stream.data_source):
            tombstones.suppress_rows(loader.space.id, [each.id for each in rounds if each.thread.stream == stream])
        if exclusions.is_excluded(loader.upload, stream.data_source) or _was_erased(loader, stream):
            rounds = [each for each in rounds if each.thread.stream != stream]
    threads = sorted({round_.thread for round_ in rounds}, key=lambda thread: thread.stream.data_source)
    archives = {thread.id: _archive_of(loader, thread) for thread in threads}
    unreflected = [round_.at for round_ in rounds if not round_.reflected_at]
    learned_at = set(loader.rows(MemorySource).filter(message=None, at__in=unreflected).values_list("at", flat=True))
    for round_ in rounds:
        round_.thread, round_.summary_due = archives[round_.thread_id], False
        # The export was made before the round was learned from, and the round has expired here since.
        if round_.at in learned_at:
            round_.reflected_at = round_.reflected_at or timezone.now()
    return {round_.id for round_ in rounds}


def without_duplicates(loader: Loader, rounds: Sequence[Round]) -> list[Round]:
    """A round may be live in one account and archived, under another id and index, in the next."""
    brought = loader.upload.aliases.filter(table="round", added=True, row_id=OuterRef("id"))
    alike = loader.rows(Round).filter(
        ~Exists(brought), at__in={each.at for each in rounds}, created_at__in={each.created_at for each in rounds}
    )
    # All the rounds of a chat import share their times of creation. Its messages are known by their fingerprints.
    unmarked = Message.objects.filter(round=OuterRef("id"), fingerprint="")
    alike = alike.filter(Q(thread__stream__imported=False) | Exists(unmarked))
    here = set(alike.values_list("thread__stream__data_source", "thread__conversation", "at", "created_at"))
    return [
        each
        for each in rounds
        if (each.thread.stream.data_source, each.thread.conversation, each.at, each.created_at) not in here
    ]


def _was_erased(loader: Loader, live: Stream) -> bool:
    """An erasure suppresses the rounds that it finds, but not those that had expired before it."""
    exported = loader.upload.aliases.filter(table="stream", row_id=live.id).values_list("exported_id", flat=True)
    ids = [str(each) for one in exported for each in (one, loader.new_id(one))]
    return bool(tombstones.suppressed(loader.space.id, "stream", ids))


def _archive_of(loader: Loader, live: Thread) -> Thread:
    streams = Stream.objects.select_for_update(no_key=True)
    stream, is_new = streams.get_or_create(space=loader.space, data_source=live.stream.data_source, imported=True)
    loader.upload.others += is_new
    copied = {"title": live.title, "created_at": live.created_at, "written_at": live.written_at}
    thread, is_new = stream.threads.get_or_create(
        conversation=live.conversation, defaults={"space": loader.space, "ended_at": timezone.now(), **copied}
    )
    loader.upload.conversations += is_new
    return thread
