from typing import Any

from django.db.models import Model, QuerySet
from django.dispatch import receiver

from memory import registry
from memory.exports.arrival import Arrival
from memory.exports.ports import Key, Port, register
from memory.rounds import signals as round_events
from memory.rounds.models import Round
from reflection.signals import erasing, raising
from reflection.signals.models import Signal, SignalSource

registry.hold(Signal, erased_with="space", counted_as="signals")
registry.hold(SignalSource, erased_with="signal__space")
registry.on_erasure(erasing.erase_traces)


def admit_signals(arrival: Arrival, signals: list[Signal]) -> list[Signal]:
    for signal in signals:
        raising.file_under_topic(signal, arrival.actor.user.zone)
    return signals


register(Signal, Port(derived=["topic"], keys=[Key(["text", "kind", "due"])], admit=admit_signals))


@receiver(round_events.round_marked_error)
def withdraw_with_round(round: Round, **_: Any) -> None:
    raising.withdraw(Round.objects.filter(id=round.id))


@receiver(round_events.count_learned)
def count_raised(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    return {Signal: raising.raised_only_by(rounds).count()}


@receiver(round_events.erase_learned)
def erase_raised(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    return {Signal: raising.erase_sources(raising.sources_in(rounds))}
