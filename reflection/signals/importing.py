from memory.exports.arrival import Arrival
from reflection.signals import raising
from reflection.signals.models import Signal


def admit_signals(arrival: Arrival, signals: list[Signal]) -> list[Signal]:
    for signal in signals:
        raising.file_under_topic(signal, arrival.actor.user.zone)
    return signals
