"""This module deletes rounds and clears streams, with their summaries and passages, and on request what they taught."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Model, QuerySet

from memory.conversations.browsing import find_session, own_streams
from memory.conversations.models import Message, Round, Stream, Thread
from memory.conversations.services import lock_round
from memory.episodes import removal as episode_removal
from memory.episodes.models import Episode
from memory.erasure import episodes, hooks, text_copies
from memory.erasure.hooks import Erased
from memory.erasure.locks import lock_imports, lock_stream_to_delete
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.memories import quotes
from memory.suppression import log, tombstones
from memory.transfer.uploads import exclusions

ROUNDS_AT_ONCE = 500


@dataclass(frozen=True)
class Cleared:
    deleted: int  # Messages.
    erased: int  # Memories and whatever else was learned from them.
    trashed: int  # What was learned from them, if the caller may not erase.


class Learned(Enum):
    """This says what becomes of what the rounds taught. The log of erasures stores its value."""

    KEPT = False
    ERASED = True
    TRASHED = None


@dataclass(frozen=True)
class Extent:
    """An extent counts what a clear would remove."""

    rounds: int
    messages: int
    learned: Counter[type[Model]]


def measure(actor: Actor, rounds: QuerySet[Round]) -> Extent:
    rounds = rounds & access.readable(actor, Round)
    learned: Counter[type[Model]] = Counter()
    for count in hooks.count_learned:
        learned.update(count(actor, rounds))
    return Extent(rounds.count(), Message.objects.filter(round__in=rounds).count(), learned)


@transaction.atomic
def delete_round(actor: Actor, *, round_id: Reference, learned: bool = False) -> None:
    """Notes that were saved from it stay: people save a round in order to keep it."""
    lock_imports([access.get_writable(actor, Round, round_id).space_id])
    round_ = lock_round(actor, round_id)
    access.require_right_to_delete_rounds(actor, round_.space_id, imported=round_.thread.stream.imported)
    clear_rounds(actor, Round.objects.filter(id=round_.id), learned=learned)


def clear_rounds(actor: Actor, rounds: QuerySet[Round], *, learned: bool = False) -> None:
    """If a person deletes them, the same messages are left out when sent or imported again. See `remove_rounds`."""
    if actor.is_person:
        for round_ in rounds.only("space"):
            quotes.suppress_messages(list(round_.messages.all()))
            tombstones.suppress_rows(round_.space_id, [round_.id])
    remove_rounds(actor, rounds, _fate(actor, learned=learned))


@transaction.atomic
def clear_session(actor: Actor, *, session_id: str, learned: bool = False) -> Cleared:
    access.require_personal_space(actor)
    episodes.revive_stream(actor, session_id)
    return clear_stream(actor, stream_id=find_session(actor, session_id).id, learned=learned)


@transaction.atomic
def clear_stream(actor: Actor, *, stream_id: Reference, learned: bool = False) -> Cleared:
    stream = lock_stream_to_delete(actor, stream_id)
    access.require_right_to_delete_rounds(actor, stream.space_id, imported=stream.imported)
    if access.may_delete_for_good(actor):
        exclusions.exclude_stream(stream, for_good=False)
    return remove_streams(actor, [stream], _fate(actor, learned=learned))


@transaction.atomic
def clear_own_streams(actor: Actor, *, learned: bool = False) -> Cleared:
    space = access.writable_space(actor, None)
    lock_imports([space.id])
    streams, told, fate = own_streams(actor), Episode.objects.filter(space=space), _fate(actor, learned=learned)
    if access.may_delete_for_good(actor):
        exclusions.exclude_every_stream(space.id)
        if learned:
            exclusions.exclude_learned(space.id)  # This applies even if no stream has been imported yet.
    else:
        streams, told = streams.filter(imported=False), told.filter(imported=False)
    cleared = remove_streams(actor, list(streams.select_for_update(of=["self"], no_key=True).order_by("id")), fate)
    episode_removal.delete(told, for_good=False)  # These are of streams that have expired.
    return cleared


def remove_rounds(actor: Actor, rounds: QuerySet[Round], learned: Learned) -> None:
    """Deletes rounds of one conversation. The caller has checked the rights, and locked its imports and stream."""
    found = list(rounds.annotate(size=Count("messages")).only("space", "thread"))
    if not found:
        return
    space, thread_id = found[0].space, found[0].thread_id
    rounds = Round.objects.filter(id__in=[round_.id for round_ in found])
    _prepare(space, rounds, learned)
    log.record(log.Kind.ROUND, [round_.id for round_ in found], learned=learned.value)
    episode_removal.drop_rounds(rounds)
    for hook in hooks.rounds_deleting:
        hook(rounds, None)
    cleared = _remove(actor, rounds, learned)
    if cleared.erased:  # The title may put what was erased in any way.
        Thread.objects.filter(id=thread_id).update(title="")
    for round_ in found:
        counts = {"erased": cleared.erased, "trashed": cleared.trashed} if round_ is found[0] else {}
        audit.record(actor, "round.delete", round_, messages=round_.size, **counts)
    drop_emptied([thread_id])


def remove_streams(actor: Actor, streams: Sequence[Stream], learned: Learned) -> Cleared:
    """The caller has checked the rights, and holds the locks of the streams and their spaces' imports."""
    for stream in streams:
        rounds = Round.objects.filter(thread__stream=stream)
        _prepare(stream.space, rounds, learned)
        log.record(log.Kind.STREAM, [stream.id], learned=learned.value)
        episodes.delete_with_stream(stream, for_good=False)
        for hook in hooks.rounds_deleting:
            hook(rounds, stream.data_source)
        audit.record(
            actor, "stream.clear", stream, learned=learned is Learned.ERASED, trashed=learned is Learned.TRASHED
        )
    cleared = _remove(actor, Round.objects.filter(thread__stream__in=streams), learned)
    Stream.objects.filter(id__in=[stream.id for stream in streams]).delete()
    return cleared


def delete_rounds(rounds: QuerySet[Round]) -> int:
    """Returns how many messages went. The caller has checked the rights, and holds the streams' locks."""
    deleted = 0
    # Django reads every row that a delete cascades to, so a large archive goes in parts.
    while ids := list(rounds.values_list("id", flat=True)[:ROUNDS_AT_ONCE]):
        deleted += Round.objects.filter(id__in=ids).only("id").delete()[1].get(Message._meta.label, 0)
    return deleted


def drop_emptied(thread_ids: Sequence[UUID]) -> None:
    """Deletes emptied threads and streams, since the names of a conversation and a data source are user data too."""
    emptied = Thread.objects.filter(id__in=thread_ids, rounds=None)
    if stream_ids := list(emptied.values_list("stream_id", flat=True)):
        emptied.delete()
        Stream.objects.filter(id__in=stream_ids, threads=None).delete()


def _fate(actor: Actor, *, learned: bool) -> Learned:
    if not learned:
        return Learned.KEPT
    return Learned.ERASED if access.may_delete_for_good(actor) else Learned.TRASHED


def _prepare(space: Space, rounds: QuerySet[Round], learned: Learned) -> None:
    text_copies.erase(Erased(space, [rounds, Message.objects.filter(round__in=rounds)], is_clear=True))
    if learned is Learned.ERASED:
        exclusions.exclude_learned(space.id)


def _remove(actor: Actor, rounds: QuerySet[Round], learned: Learned) -> Cleared:
    erased = sum(erase(actor, rounds) for erase in hooks.erase_learned) if learned is Learned.ERASED else 0
    trashed = sum(trash(actor, rounds) for trash in hooks.trash_learned) if learned is Learned.TRASHED else 0
    return Cleared(delete_rounds(rounds), erased, trashed)
