"""Reads when something starts, when it ends and how long it lasts. Spans and repeats both have such bounds."""

from dataclasses import dataclass
from datetime import date, datetime, time

from memory.language.dates.days import DAY, move
from memory.language.dates.fields import read_amount
from memory.language.dates.mentions import Mention, find_mentions
from memory.language.dates.readings import read
from memory.language.dates.rules import Language, rules_for
from memory.language.folding import NARROW

LAYER = "schedules"
_REACH = 60
_WITHIN_A_DAY = ("second", "minute", "hour")


@dataclass(frozen=True)
class Length:
    span: tuple[int, int]
    amount: float
    unit: str
    in_nights: bool
    from_now: bool

    def last_day(self, start: date) -> date | None:
        """Three days from Monday end on Wednesday, and three nights on Thursday."""
        try:
            if self.unit == "workday":
                return move(datetime.combine(start - DAY, time()), self.amount, self.unit).date()
            after = move(datetime.combine(start, time()), self.amount, self.unit).date()
        except (ValueError, OverflowError):
            return None
        return after if self.in_nights else after - DAY


@dataclass(frozen=True)
class Bounds:
    start: Mention | None
    end: Mention | None
    length: Length | None
    others: tuple[Mention, ...]  # The days that no word marks as a start or an end.


def prepare(text: str) -> tuple[str, list[Language]]:
    """Folds the text, keeping every character's position, and picks the rules for it."""
    languages = rules_for(text, LAYER)
    return text.translate(NARROW).translate(languages[0].folding), languages


def blank(text: str, span: tuple[int, int]) -> str:
    return text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]


def find_bounds(text: str, language: Language, said_at: datetime) -> Bounds:
    """Takes text from `prepare`."""
    length = _find_length(text, language)
    if length:
        # Otherwise "for a week from Monday" would name the Monday after.
        text = blank(text, length.span)
    if moved := language.cues["moved_to"].search(text):
        # What follows "moved to" may be a range, though "moved from Monday to Friday" is none.
        text = blank(text, moved.span())
    mentions = [each for each in find_mentions(text, said_at, "future") if not each.fields.passing]
    start, end, others = None, None, []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if following and following.ends_range and not (start or end):
            start, end = mention, following
        elif mention is end:
            continue
        elif not end and _is_marked(text, mention, language, "end"):
            end = mention
        elif not start and _is_marked(text, mention, language, "start"):
            start = mention
        else:
            others.append(mention)
    return Bounds(start, end, length, tuple(others))


def end_after(end: Mention, start: date, said_at: datetime) -> date:
    """In "I leave on 3 March and stay until Friday", it is the Friday after that day."""
    reading = end.reading
    if reading.days.end < start and (again := read(end.fields, datetime.combine(start, said_at.timetz()), "future")):
        reading = again
    return reading.day or reading.days.end


def _is_marked(text: str, mention: Mention, language: Language, bound: str) -> bool:
    before = text[max(0, mention.span[0] - _REACH) : mention.span[0]]
    cues = language.cues
    return bool(cues[f"{bound}_lead"].search(before) or cues[f"{bound}_tail"].match(text, mention.span[1]))


def _find_length(text: str, language: Language) -> Length | None:
    for found in language.cues["length"].finditer(text):
        marks = {name for name, words in found.groupdict().items() if words}
        if "skip" in marks or not (words := language.cues["lasting"].search(text, *found.span())):
            continue
        amount, unit = read_amount(words, language)
        if unit not in _WITHIN_A_DAY:
            return Length(found.span(), amount, unit or "day", in_nights="nights" in marks, from_now="ahead" in marks)
    return None
