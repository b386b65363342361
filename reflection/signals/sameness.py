"""Tells whether two signals are about the same thing. Merging two deadlines loses one, so in doubt they are two."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from memory.language.dates import find_dates, find_periods, find_repeat
from memory.language.statements.version import TERM_FILES, version_of
from memory.language.terms import keywords

_CUES_FILE = Path(__file__).with_suffix(".toml")
TOPIC_VERSION = version_of(__file__, _CUES_FILE, "dates", "numerals.py", *TERM_FILES)

_CUES = tomllib.loads(_CUES_FILE.read_text("utf-8"))
_MOVED = re.compile("|".join(_CUES["moved"]))
_FILLER = re.compile("|".join(_CUES["moved"] + _CUES["filler"]))
_HIRAGANA = re.compile("[ぁ-ゟ]+")
# A Chinese character or a run of katakana says about as much as a word.
_UNSPACED_WORD = re.compile("[一-鿿]|[ァ-ヿ]+")


@dataclass(frozen=True)
class Mention:
    topic: frozenset[str]
    due: date | None
    says_moved: bool


def read(text: str, *, due: date | None, said_at: datetime) -> Mention:
    """`said_at` is local time."""
    undated = text
    spans = [day.span for day in find_dates(text, said_at)] + [period.span for period in find_periods(text, said_at)]
    spans += repeat.spans if (repeat := find_repeat(text, said_at)) else ()
    for start, end in spans:
        undated = undated[:start] + " " * (end - start) + undated[end:]
    undated = unicodedata.normalize("NFKC", undated).lower()
    rest = _HIRAGANA.sub(" ", _FILLER.sub(" ", undated))
    topic = frozenset((*_UNSPACED_WORD.findall(rest), *keywords(_UNSPACED_WORD.sub(" ", rest))))
    return Mention(topic or frozenset([text]), due, bool(_MOVED.search(undated)))


def new_date(text: str, *, said_at: datetime, old: date | None) -> date | None:
    """Returns the day that something was moved to, as in "moved from Monday to Friday"."""
    days = [found.date for found in find_dates(text, said_at, prefer="future") if not found.vague]
    return next((day for day in reversed(days) if day != old and day >= said_at.date()), None)


def is_same(one: Mention, other: Mention) -> bool:
    nested = one.topic <= other.topic or other.topic <= one.topic
    if one.says_moved or other.says_moved or (one.due and one.due == other.due):
        return nested
    # On two days, it is two flights to the same town, or the rent again.
    return one.topic == other.topic and not (one.due and other.due)
