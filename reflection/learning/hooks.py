from dataclasses import dataclass

from django.dispatch import Signal

from memory.rounds.models import Message
from reflection.extraction.candidates import SignalCandidate


@dataclass(frozen=True)
class Foreseen:
    candidate: SignalCandidate
    message: Message


# (space, thread, signals, memories), sent by Thread: in the transaction that stores what a batch of rounds taught.
# `signals` are Foreseen, from the owner's own words in a personal space; `memories` are those made or changed.
# A round that is restored after an error is handed over again.
reflected = Signal()
