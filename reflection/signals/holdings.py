from collections.abc import Mapping
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.dispatch import receiver

from memory.conversations import hooks as round_events
from memory.conversations.models import UNKNOWN_SOURCE, Round
from memory.identity import data_policy
from memory.memories.models import MemorySource
from memory.transfer.exports.arrival import Arrival
from memory.transfer.exports.ports import Key, Port, register
from reflection.signals import erasing, placing, raising
from reflection.signals.models import Signal, SignalSource

data_policy.hold(Signal, erased_with="space", counted_as="signals", in_trash=Q(closed_as=Signal.Status.TRASHED))
data_policy.hold(SignalSource, erased_with="signal__space")
data_policy.on_erasure(erasing.erase_traces)


def admit_signals(arrival: Arrival, signals: list[Signal]) -> list[Signal]:
    for signal in signals:
        raising.file_under_topic(signal, arrival.actor.user.zone)
    return signals


def check_signal(arrival: Arrival, signal: Signal, record: Mapping[str, Any]) -> None:
    if "data_source" not in record:
        signal.data_source = UNKNOWN_SOURCE


def place_untraced(signals: QuerySet[Signal]) -> None:
    placing.place(signals.filter(data_source=UNKNOWN_SOURCE), MemorySource.objects.all())


register(
    Signal,
    Port(
        derived=["topic", "topic_version"],
        keys=[Key(["text", "kind", "due", "data_source"])],
        cites=["project"],
        check=check_signal,
        admit=admit_signals,
        finish=place_untraced,
    ),
)


@receiver(round_events.round_marked_error)
def withdraw_with_round(round: Round, **_: Any) -> None:
    raising.withdraw(Round.objects.filter(id=round.id))


@receiver(round_events.count_learned)
def count_raised(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    return {Signal: raising.raised_only_by(rounds).count()}


@receiver(round_events.trash_learned)
def trash_raised(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    return {Signal: raising.trash(rounds)}


@receiver(round_events.erase_learned)
def erase_raised(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    return {Signal: raising.erase_sources(raising.sources_in(rounds))}
