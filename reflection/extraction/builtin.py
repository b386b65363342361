"""Extracts with no language model: the reader goes through each of the user's own sentences."""

from collections.abc import Sequence
from datetime import datetime

from memory.language.dates import find_repeat
from reflection.extraction import screening
from reflection.extraction.authorship import MAX_SENTENCE_LENGTH
from reflection.extraction.candidates import (
    BUILT_IN,
    Brief,
    Extraction,
    Heard,
    MemoryCandidate,
    SignalCandidate,
    Utterance,
)
from reflection.extraction.classifier import classify
from reflection.extraction.lexicon import severity_of
from reflection.extraction.statements import Statement, find_statements
from reflection.reader.labels import MEMORY_KINDS
from reflection.reader.model import Reader

# People talking to each other mostly make small talk, so more is asked of what they say.
CONFIDENCE_AMONG_PEOPLE = 0.8
# Dropping what an agent needs is worse than keeping what it doesn't.
SERVES_PURPOSE = 0.35
SURE_TO_FORGET = 0.8
_MAY_BE_ROUTINE = ("fact", "decision", "milestone", "event")


def extract(messages: Sequence[Utterance], brief: Brief, reader: Reader | None) -> Extraction:
    memories, signals, heard = [], [], []
    among_people = len({message.speaker for message in messages if message.role == "user" and message.speaker}) > 1
    found = find_statements(messages, screening.learnable(messages), reader)
    for index, in_message in found.items():
        said_at = messages[index].at.astimezone(brief.zone)
        for each in in_message.statements:
            kind, quote, text, confidence = each.kind, each.quote.text, each.text, each.confidence
            if among_people and not (each.is_kept and confidence >= CONFIDENCE_AMONG_PEOPLE):
                continue
            is_wanted = not (reader and brief.purpose) or reader.serves(brief.purpose, text) >= SERVES_PURPOSE
            heard.append(
                Heard(
                    text=text,
                    words=each.words,
                    quote=quote,
                    message=index,
                    question=each.question,
                    leans=each.leans,
                    is_faint=each.is_faint,
                    among_people=among_people,
                    forgets=kind == "forget" and confidence >= SURE_TO_FORGET,
                    is_about_user=each.is_about_user,
                    kinds=brief.kinds,
                    serves_purpose=is_wanted,
                )
            )
            if not (each.is_kept and is_wanted):
                continue
            if kind in brief.kinds:
                severity = severity_of(quote) if kind == "lesson" else ""
                memories.append(
                    MemoryCandidate(
                        kind=kind, text=text, quote=quote, message=index, confidence=confidence, severity=severity
                    )
                )
            if signal := _signal(each, index, said_at, brief):
                signals.append(signal)
    names = tuple((index, name) for index, in_message in found.items() for name in in_message.names)
    return Extraction(
        method=BUILT_IN, memories=tuple(memories), signals=tuple(signals), heard=tuple(heard), names=names
    )


def _signal(statement: Statement, message: int, said_at: datetime, brief: Brief) -> SignalCandidate | None:
    """A promise with a date is a deadline too, and a routine with its days a reminder."""
    kind, quote = statement.kind, statement.quote.text
    due = screening.due_date(quote, said_at) if kind not in MEMORY_KINDS or kind == "commitment" else None
    if kind == "commitment" and due:
        kind = "deadline"
    elif kind in _MAY_BE_ROUTINE and (repeat := find_repeat(quote, said_at)) and repeat.is_appointment:
        kind, due = "reminder", repeat.first
    if kind not in brief.signal_kinds or screening.is_over(kind, quote, said_at):
        return None
    confidence = statement.confidence
    return SignalCandidate(kind=kind, text=statement.text, quote=quote, message=message, confidence=confidence, due=due)


def guess_kind(text: str) -> str:
    """Returns the likeliest kind for a memory that was written without one."""
    label = classify(text[:MAX_SENTENCE_LENGTH]).label
    return label if label in MEMORY_KINDS else "fact"
