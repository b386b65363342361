"""Asks the reader how new words bear on their neighbours. This takes a while, so it is done outside any lock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from django.db.models import Q, QuerySet

from memory.ai.encoders.base import threads
from memory.language.cues import CUES
from memory.language.folding import fold
from memory.memories.corrections import ENDS
from memory.memories.models import Memory
from reflection.extraction.statements import split_memory
from reflection.hearing import neighbours
from reflection.hearing.retellings import points_back
from reflection.reader.model import Bearing, Reader
from reflection.signals.models import Signal

Status = Memory.Status

# A change that is at least this likely raises a doubt. `corrections.ENDS` says what it takes to end a memory.
DOUBTS = 0.07
_ENDS_A_TASTE = 0.93
_FIGURE = re.compile(r"\d")
MOST_MEMORIES, MOST_SIGNALS, MOST_FORGOTTEN = 4, 3, 30
_MOST_EVENTS, _CORRECTED_WITHIN, _RECALLED_WITHIN = 3, timedelta(days=3), timedelta(days=30)
# A longer memory is a text, and isn't taken apart.
_LONGEST_SPLIT = 400
_MAY_HOLD_SEVERAL = re.compile(r"[,;，、；。]|[.!?] | (?:and|but|&) ")


@dataclass(frozen=True)
class Verdict:
    """A verdict is on one memory as it was read. `spared` are its statements that a change leaves true."""

    memory: Memory
    bearing: Bearing
    changed: float
    spared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdicts:
    earlier: tuple[Verdict, ...] = ()
    # These were said after the new words, which were heard late. Each is paired with its verdict on them.
    later: tuple[tuple[Memory, Verdict], ...] = ()
    signals: tuple[tuple[Signal, Bearing], ...] = ()
    is_judged: bool = False  # False when there is no reader.

    @property
    def bear_on_anything(self) -> bool:
        on_signals = (bearing.changed for _signal, bearing in self.signals)
        return any(changed >= DOUBTS for changed in (*(each.changed for each in self.earlier), *on_signals))


def judge(reader: Reader, said: Memory, words: str, *, forgets: bool = False) -> Verdicts:
    """`said` is the memory that the words are or would make, with the source and project in which they were said."""
    statuses = [Status.ACCEPTED, Status.PENDING, Status.SUPERSEDED] if forgets else [Status.ACCEPTED]
    among = Memory.objects.filter(status__in=statuses).exclude(stage=Memory.Stage.PRUNED)
    lasting = among if forgets else among.exclude(kind=Memory.Kind.EVENT)
    near = neighbours.nearest_memories(said, words, lasting, MOST_FORGOTTEN if forgets else MOST_MEMORIES)
    signals = neighbours.nearest_signals(said, words, MOST_FORGOTTEN if forgets else MOST_SIGNALS)
    earlier = [each for each in near if (each.last_said_at, each.created_at) <= (said.last_said_at, said.created_at)]
    # Of two that are unheard, the later one will look back at the earlier.
    later = [each for each in near if each not in earlier and not (each.unheard and said.unheard)]
    on_earlier = [_tempered(each, said) for each in threads.map(partial(verdict_on, reader, words), earlier)]
    on_said = threads.map(lambda each: verdict_on(reader, each.text, said), later)
    on_signals = threads.map(lambda signal: reader.judge(signal.text, words), signals)
    return Verdicts(
        (*on_earlier, *(() if forgets else _on_events(reader, said, words, among))),
        tuple(zip(later, on_said, strict=True)),
        tuple(zip(signals, on_signals, strict=True)),
        is_judged=True,
    )


def _tempered(verdict: Verdict, said: Memory) -> Verdict:
    """One taste seldom rules out another, and a sum that was spent is no new budget. These mostly just doubt."""
    memory = verdict.memory
    is_unsure_of_taste = memory.kind == Memory.Kind.PREFERENCE and verdict.changed < _ENDS_A_TASTE
    is_one_reading = said.happened_on and _FIGURE.search(said.text) and _FIGURE.search(memory.text)
    return (
        replace(verdict, changed=min(verdict.changed, ENDS - 0.01)) if is_unsure_of_taste or is_one_reading else verdict
    )


def _on_events(reader: Reader, said: Memory, words: str, among: QuerySet[Memory]) -> Iterator[Verdict]:
    """An event is told again of its own day, or by pointing back to it. Only a prompt, outright correction ends it."""
    corrects = bool(CUES["corrects"].search(fold(words)))
    if not (said.happened_on or corrects):
        return
    reach = _RECALLED_WITHIN if points_back(said.text) else _CORRECTED_WITHIN if corrects else None
    that_day = Q(happened_on=said.happened_on)
    events = among.filter(that_day | Q(at__gte=said.at - reach) if reach else that_day)
    events = events.filter(kind=Memory.Kind.EVENT, at__lte=said.at)
    for event in neighbours.nearest_memories(said, words, events, _MOST_EVENTS) if events.exists() else ():
        bearing = reader.judge(event.text, words)
        is_corrected = corrects and bearing.ends >= ENDS and said.at - event.at <= _CORRECTED_WITHIN
        yield Verdict(event, bearing, bearing.ends if is_corrected else 0)


def verdict_on(reader: Reader, words: str, memory: Memory, *, is_known: bool = False) -> Verdict:
    """With `is_known`, someone has said that the words change it, and the question is only which part."""
    bearing = reader.judge(memory.text, words)
    is_suspect = (is_known or bearing.changed >= DOUBTS / 5) and _MAY_HOLD_SEVERAL.search(memory.text[:-1])
    if not is_suspect or len(memory.text) > _LONGEST_SPLIT or len(parts := split_memory(memory.text, reader)) == 1:
        return Verdict(memory, bearing, bearing.changed)
    chances = {part: reader.judge(part, words).changed for part in parts}
    most = max(chances.values())
    return Verdict(memory, bearing, most, tuple(part for part in parts if chances[part] < min(most, ENDS)))
