"""Tells whether an event is an occasion that is known already, so that a sum doesn't count it twice."""

import re
from datetime import timedelta

from memory.language.dates import find_dates, find_periods
from memory.memories.models import Memory
from reflection.reader.model import Bearing

SAME = 0.8
# Words that point back to an occasion, and repeat its figure, need less from the judge.
_SAME_BY_FIGURE = 0.02
_NEXT_DAY = timedelta(hours=12)

_POINTS_BACK = re.compile(
    r"(?i)\b(?:that|those|the other (?:day|night|week)|last time)\b"
    r"|那|前[几两]天|上[次回]|之前|[あそ]の|この[前間]|先日|例の|前回"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def retells(said: Memory, event: Memory, bearing: Bearing) -> bool:
    """On the same day, a retelling may also give the amount at last."""
    new, known = _figures(said), _figures(event)
    if new and new <= known and points_back(said.text) and not _names_another_day(said, event):
        return bearing.same >= _SAME_BY_FIGURE
    if said.happened_on != event.happened_on:
        return False
    # The judge takes "today" and, a day later, "yesterday" for two occasions.
    is_told_later = said.at - event.at >= _NEXT_DAY and bool(new) and new == known
    return is_told_later or (bearing.same >= SAME and (new <= known or not known))


def _names_another_day(said: Memory, event: Memory) -> bool:
    """Words such as "the other day" are read as some day, but name none."""
    named = (day for day in find_dates(said.text, said.at) if not (day.vague or points_back(day.text)))
    return said.happened_on != event.happened_on and any(named)


def _figures(event: Memory) -> set[str]:
    text = event.text
    for day in find_periods(text, event.at):
        text = text.replace(day.text, " ")
    return {number.replace(",", "") for number in _NUMBER.findall(text)}
