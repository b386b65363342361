"""Deleting rounds and streams. Their summaries and passages go with them, and on request what was learned from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Model, QuerySet

from memory import access
from memory.access import Actor, Reference
from memory.audit import services as audit
from memory.erasure import log, quotes, traces
from memory.erasure.locks import lock_imports, lock_stream_to_delete
from memory.registry import Erased
from memory.rounds import signals
from memory.rounds.browsing import find_session, own_streams
from memory.rounds.models import Message, Round, Stream, Thread
from memory.rounds.services import lock_round
from memory.spaces.models import Space

ROUNDS_AT_ONCE = 500


@dataclass(frozen=True)
class Cleared:
    deleted: int  # Messages.
    erased: int  # Memories and whatever else was learned from them.


@dataclass(frozen=True)
class Extent:
    """What a clear would remove."""

    rounds: int
    messages: int
    learned: Counter[type[Model]]


def measure(actor: Actor, rounds: QuerySet[Round]) -> Extent:
    rounds = rounds & access.readable(actor, Round)
    learned = _total(signals.count_learned.send(Round, actor=actor, rounds=rounds))
    return Extent(rounds.count(), Message.objects.filter(round__in=rounds).count(), learned)


@transaction.atomic
def delete_round(actor: Actor, *, round_id: Reference, learned: bool = False) -> None:
    """A person's delete is an erasure: the same messages, sent or imported again, are left out."""
    lock_imports([access.get_writable(actor, Round, round_id).space_id])
    round_ = lock_round(actor, round_id)
    access.require_right_to_delete_rounds(actor, round_.space_id)
    if actor.is_person:
        quotes.bury(list(round_.messages.all()))
    rounds = Round.objects.filter(id=round_.id)
    _erase_traces(round_.space, rounds)
    log.record(log.Kind.ROUND, [round_.id], learned=learned)
    Thread.objects.filter(id=round_.thread_id).update(title="")  # It may have been made from this round.
    signals.rounds_deleting.send(Round, actor=actor, rounds=rounds, data_source=None)
    cleared = _remove(actor, rounds, learned=learned)
    audit.record(actor, "round.delete", round_, messages=cleared.deleted, erased=cleared.erased)
    drop_emptied([round_.thread_id])


def clear_session(actor: Actor, *, session_id: str, learned: bool = False) -> Cleared:
    return clear_stream(actor, stream_id=find_session(actor, session_id).id, learned=learned)


@transaction.atomic
def clear_stream(actor: Actor, *, stream_id: Reference, learned: bool = False) -> Cleared:
    stream = lock_stream_to_delete(actor, stream_id)
    access.require_right_to_delete_rounds(actor, stream.space_id)
    return _clear(actor, [stream], learned=learned)


@transaction.atomic
def clear_own_streams(actor: Actor, *, learned: bool = False) -> Cleared:
    lock_imports([access.writable_space(actor, None).id])
    streams = own_streams(actor).select_for_update(of=["self"], no_key=True).order_by("id")
    return _clear(actor, list(streams), learned=learned)


def delete_rounds(rounds: QuerySet[Round]) -> int:
    """Returns how many messages went. The caller has checked the rights, and holds the streams' locks."""
    deleted = 0
    # Django reads every row that a delete cascades to, so a large archive goes in parts.
    while ids := list(rounds.values_list("id", flat=True)[:ROUNDS_AT_ONCE]):
        deleted += Round.objects.filter(id__in=ids).only("id").delete()[1].get(Message._meta.label, 0)
    return deleted


def drop_emptied(thread_ids: Sequence[UUID]) -> None:
    """The names of a conversation and a data source are the user's data too."""
    emptied = Thread.objects.filter(id__in=thread_ids, rounds=None)
    if stream_ids := list(emptied.values_list("stream_id", flat=True)):
        emptied.delete()
        Stream.objects.filter(id__in=stream_ids, threads=None).delete()


def _clear(actor: Actor, streams: Sequence[Stream], *, learned: bool) -> Cleared:
    for stream in streams:
        rounds = Round.objects.filter(thread__stream=stream)
        _erase_traces(stream.space, rounds)
        log.record(log.Kind.STREAM, [stream.id], learned=learned)
        signals.rounds_deleting.send(Round, actor=actor, rounds=rounds, data_source=stream.data_source)
        audit.record(actor, "stream.clear", stream, learned=learned)
    cleared = _remove(actor, Round.objects.filter(thread__stream__in=streams), learned=learned)
    Stream.objects.filter(id__in=[stream.id for stream in streams]).delete()
    return cleared


def _erase_traces(space: Space, rounds: QuerySet[Round]) -> None:
    rows: Sequence[QuerySet[Any]] = (rounds, Message.objects.filter(round__in=rounds))
    traces.erase(Erased(space, rows))


def _remove(actor: Actor, rounds: QuerySet[Round], *, learned: bool) -> Cleared:
    erased = _total(signals.erase_learned.send(Round, actor=actor, rounds=rounds)).total() if learned else 0
    return Cleared(delete_rounds(rounds), erased)


def _total(answers: Sequence[tuple[Any, Any]]) -> Counter[type[Model]]:
    total: Counter[type[Model]] = Counter()
    for _receiver, counts in answers:
        total.update(counts)
    return total
