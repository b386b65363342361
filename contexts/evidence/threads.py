"""Follows a subject through a conversation. "Yes, go ahead" names nothing: it is about whatever it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from contexts.evidence.candidates import LIKELY, Candidate, Turn
from contexts.evidence.cues import plain, says, topic_terms
from contexts.evidence.stances import stance_of
from memory.language.detection import unspaced_share

TURNS_BEFORE = 6
_NEAR = 3
# Of what a turn's lead has above `LIKELY`, the share that the next turn keeps.
_KEPT = 0.93
# A turn with this many keywords, and so few of them heard before, has moved on to something else.
_NEW_SUBJECT_TERMS, _FAMILIAR_SHARE = 3, 0.2


def follow(turns: Sequence[Candidate | None], subject: str) -> Iterator[Candidate]:
    """Gives each turn those before it, and the lead that it inherits. None stands for a turn that was filtered out."""
    wanted = topic_terms(subject)
    before: tuple[Turn, ...] = ()
    heard: set[str] = set()
    carried = peak = 0.0
    for turn in turns:
        if turn is None:
            before = ()
            continue
        turn = replace(turn, before=before)
        said = topic_terms(turn.excerpt)
        lead = turn.lead
        if peak >= LIKELY and len(said & wanted) >= max(1, len(wanted) / 4):
            carried = lead = max(lead, _faded(peak))
        elif carried >= LIKELY and _moves_on(turn, said, heard):
            # Search lends a turn the relevance of the one before. That stops here.
            carried = 0.0
        else:
            carried = lead = max(lead, _faded(carried))
        peak = max(peak, carried)
        if carried >= LIKELY:
            heard |= said
        yield replace(turn, lead=lead)
        before = (*before, Turn(turn.role, turn.excerpt))[-TURNS_BEFORE:]


def widen(turns: Sequence[Candidate]) -> Iterator[Candidate]:
    """What settles a matter may share no word with it, so the turns close to a lead are weak leads themselves."""
    for place, turn in enumerate(turns):
        near = turns[max(place - _NEAR, 0) : place + _NEAR + 1]
        yield replace(turn, lead=max(turn.lead, LIKELY)) if any(each.lead >= LIKELY for each in near) else turn


def _faded(lead: float) -> float:
    return LIKELY + (lead - LIKELY) * _KEPT if lead >= LIKELY else 0.0


def _moves_on(turn: Candidate, said: frozenset[str], heard: set[str]) -> bool:
    text = plain(turn.excerpt)
    if turn.role == "tool" or (turn.role == "user" and stance_of(turn).answers):
        return False
    if says("changes_subject", text):
        return True
    # An assistant that answers a request stays on its subject, in whatever words.
    if turn.role != "user" and turn.before and turn.before[-1].role != "assistant":
        was_settled = turn.before[-1].role == "user" and len(topic_terms(turn.before[-1].text)) < _NEW_SUBJECT_TERMS
        if not (was_settled and says("asks_leave", text)):
            return False
    # Most pairs of Chinese or Japanese characters are no word, and never come again.
    familiar = _FAMILIAR_SHARE if unspaced_share(text) < 0.5 else _FAMILIAR_SHARE / 3
    return len(said) >= _NEW_SUBJECT_TERMS and len(said & heard) < familiar * len(said)
