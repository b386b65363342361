"""Reads a conversation in order. "Yes, go ahead" names nothing: it is about whatever it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from contexts.evidence.candidates import Candidate
from reflection.reader.decisions import TURNS_BEFORE

# The share of a lead that is left one turn later, and one turn earlier. The user's next turn keeps all of it.
_ONWARDS, _BACK = 0.9, 0.8


def follow(turns: Sequence[Candidate | None]) -> Iterator[Candidate]:
    """Gives each turn those around it, and the lead that it inherits. None stands for a turn that was filtered out."""
    before: tuple[Candidate, ...] = ()
    carried = 0.0
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if turn is None:
            before = ()
            continue
        inherited = carried if turn.role == "user" else carried * _BACK
        lead = max(turn.lead, inherited, following.lead * _BACK if following else 0)
        yield replace(turn, before=before, after=following, lead=lead)
        carried = max(turn.lead, carried * _ONWARDS if turn.role == "user" else carried)
        before = (*before, turn)[-TURNS_BEFORE:]


def is_later(later: Candidate, earlier: Candidate) -> bool:
    if later.id == earlier.id or earlier.id in later.sources:
        return False
    if later.thread and later.thread == earlier.thread:
        return later.sequence > earlier.sequence
    if later.at and earlier.at and later.at != earlier.at:
        return later.at > earlier.at
    return later.origin == "record" and later.path == earlier.path and later.sequence > earlier.sequence
