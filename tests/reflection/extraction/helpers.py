from datetime import UTC, datetime

from reflection.extraction.candidates import Brief, Utterance
from reflection.extraction.services import extract_built_in

WEDNESDAY = datetime(2026, 3, 4, 10, tzinfo=UTC)


def said(text, role="user", at=WEDNESDAY, speaker=""):
    return Utterance(role=role, text=text, at=at, speaker=speaker)


def learn(*messages, zone=UTC, **brief):
    messages = [said(each) if isinstance(each, str) else each for each in messages]
    return extract_built_in(messages, Brief(zone=zone, **brief))


def texts(*messages):
    found = learn(*messages)
    return [each.text for each in (*found.memories, *found.signals)]
