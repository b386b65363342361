"""Reads what repeats, such as "every other Tuesday until March", as an RRULE."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from memory.language.dates.bounds import Bounds, blank, end_after, find_bounds, prepare
from memory.language.dates.fields import Fields
from memory.language.dates.mentions import TENSE_REACH, find_mentions
from memory.language.dates.recurrence import MOST_TIMES, Recurrence, is_sound
from memory.language.dates.rules import Language, Rule
from memory.language.numerals import read_number

_MOST_DAYS_OF_AN_APPOINTMENT = 4


@dataclass(frozen=True)
class Repeat:
    recurrence: Recurrence
    first: date  # Its first day, which is not before the day of speaking unless it was over by then.
    spans: tuple[tuple[int, int], ...]  # Of the words that say how it repeats.
    holds: bool  # False for a habit that is past, denied or only wished for.
    is_placed: bool  # The words say on which days it falls. "Every other week" is counted from the day of speaking.
    names_day: bool
    names_other_day: bool  # The sentence has a day to come that is no part of the series.

    @property
    def rule(self) -> str:
        return str(self.recurrence)

    @property
    def is_appointment(self) -> bool:
        """Tells whether it belongs in a calendar: "every Tuesday" does, and "every morning" doesn't."""
        return self.holds and self.names_day


@dataclass(frozen=True)
class _Piece:
    span: tuple[int, int]
    values: dict[str, Any]


def find_repeat(text: str, said_at: datetime) -> Repeat | None:
    """Returns the first repeat that holds, or failing that the first. `said_at` is the speaker's local time."""
    text, languages = prepare(text)
    groups = _groups(text, _pieces(text, languages), languages[0])
    repeats = [repeat for group in groups if (repeat := _read(text, group, languages[0], said_at))]
    return min(repeats, key=lambda repeat: (not repeat.holds, not repeat.names_day), default=None)


def gives_up(text: str) -> bool:
    """Tells whether the words end a routine for good, as "I quit" does."""
    text, languages = prepare(text)
    return bool(languages[0].cues["gives_up"].search(text))


def is_about_one_time(text: str) -> bool:
    """Tells whether the words single out one occurrence, as "this week's class" does."""
    text, languages = prepare(text)
    cues = languages[0].cues
    return bool(cues["one_time"].search(text)) and not (cues["for_good"].search(text) or cues["gives_up"].search(text))


def move_repeat(rule: Recurrence, text: str, said_at: datetime) -> Recurrence | None:
    """Returns the series as "moved to Thursday" or "due on the 5th now" leaves it, if the words name such a day."""
    named = [mention.fields for mention in find_mentions(text, said_at, "future") if not mention.fields.passing]
    new = named[-1] if named else Fields()
    if rule.frequency == "WEEKLY" and new.weekday is not None and new == Fields(weekday=new.weekday):
        # Of several days, only the one that it was moved from goes.
        old = {each.weekday for each in named[:-1]}
        kept = {day for day in rule.weekdays if day[1] not in old} if len(rule.weekdays) > 1 and old else set()
        return replace(rule, weekdays=tuple(sorted({*kept, (0, new.weekday)})))
    if rule.frequency == "MONTHLY" and new.day and new == Fields(day=new.day):
        return replace(rule, days=(new.day,), weekdays=(), position=0)
    return None


def _pieces(text: str, languages: list[Language]) -> list[_Piece]:
    """Where matches overlap the longest wins, and of equals the earliest rule."""
    lowered, matches = text.lower(), []
    for language in languages:
        if language.cues["may_repeat"].search(lowered):
            rules = [rule for rule in language.rules if all(gate.search(lowered) for gate in rule.needs)]
            matches += [(found, rule, language) for rule in rules for found in rule.pattern.finditer(text)]
    taken, pieces = bytearray(len(text)), []
    for found, rule, language in sorted(matches, key=lambda match: match[0].start() - match[0].end()):
        start, end = found.span()
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            pieces.append(_Piece((start, end), _values(found, rule, language)))
    return sorted((piece for piece in pieces if "skip" not in piece.values), key=lambda piece: piece.span)


def _values(found: re.Match[str], rule: Rule, language: Language) -> dict[str, Any]:
    values = dict(rule.constants)
    for group, words in found.groupdict().items():
        if words is None:
            continue
        field, table, _ = group.split("__")
        if field in ("weekdays", "nths", "days"):
            values[field] = _listed(found.string, found.span(group), field, language)
        else:
            meaning = language.meaning(table, found.string, found.span(group))
            values[field] = meaning if field == "frequency" else int(meaning or read_number(words, language.numerals))
    return values


def _listed(text: str, span: tuple[int, int], field: str, language: Language) -> list[int]:
    numbers: list[int] = []
    previous = span[0]
    for found in language.cues[f"one_of_{field}"].finditer(text, *span):
        group = next(name for name, words in found.groupdict().items() if words)
        meaning = language.meaning(group.split("__")[1], text, found.span(group))
        number = int(meaning or read_number(found[group], language.numerals))
        if field == "weekdays" and numbers and language.cues["range_gap"].fullmatch(text, previous, found.start()):
            numbers += [(numbers[-1] + step) % 7 for step in range(1, (number - numbers[-1]) % 7)]
        numbers.append(number)
        previous = found.end()
    return numbers


def _groups(text: str, pieces: list[_Piece], language: Language) -> list[list[_Piece]]:
    """Pieces that stand together make one repeat, as "every other week" and "on Tuesday" do."""
    groups: list[list[_Piece]] = []
    for piece in pieces:
        if groups and language.cues["same_repeat_gap"].fullmatch(text, groups[-1][-1].span[1], piece.span[0]):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [group for group in groups if any(_is_head(piece) for piece in group)]


def _is_head(piece: _Piece) -> bool:
    return "frequency" in piece.values and "weak" not in piece.values


def _merge(pieces: list[_Piece]) -> tuple[Recurrence, list[_Piece]]:
    """Returns the rule, and the pieces that went into it. A weak piece only fills in what the others leave open."""
    order = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]
    frequency = max((piece.values["frequency"] for piece in pieces if _is_head(piece)), key=order.index)
    values: dict[str, Any] = {}
    used = []
    for piece in sorted(pieces, key=lambda piece: (not _is_head(piece), piece.values.get("frequency") != frequency)):
        own = piece.values
        has_days = "weekdays" in values or "days" in values
        if "weekdays" in own or "days" in own:
            joins = _is_head(piece) and own["frequency"] == frequency == "WEEKLY" and "weekdays" in values
            if joins:
                values["weekdays"] = [*values["weekdays"], *own["weekdays"]]
            elif (has_days and not _is_head(piece)) or not (_is_head(piece) or _completes(own, frequency)):
                continue
        elif own.get("frequency", frequency) != frequency and not _is_head(piece):
            continue
        values = {name: value for name, value in own.items() if not has_days or name == "interval"} | values
        used.append(piece)
    weekdays = {(nth, day) for nth in values.get("nths", [0]) for day in values.get("weekdays", [])}
    rule = Recurrence(
        "WEEKLY" if frequency == "DAILY" and weekdays else frequency,
        values.get("interval", 1) * values.get("times", 1),
        weekdays=tuple(sorted(weekdays)),
        # A rule for the 31st would skip the shorter months.
        days=tuple(sorted({-1 if day == 31 and frequency == "MONTHLY" else day for day in values.get("days", [])})),
        months=(values["month"],) if "month" in values else (),
        position=values.get("position", 0),
    )
    return rule, used


def _completes(values: dict[str, Any], frequency: str) -> bool:
    if "month" in values:
        return frequency == "YEARLY"
    if "days" in values or "nths" in values:
        return frequency == "MONTHLY"
    return frequency == "WEEKLY" or (frequency == "DAILY" and len(values["weekdays"]) > 1)


def _read(text: str, group: list[_Piece], language: Language, said_at: datetime) -> Repeat | None:
    rule, pieces = _merge(group)
    if not is_sound(rule):
        return None
    cues, today, spans = language.cues, said_at.date(), sorted(piece.span for piece in pieces)
    before = cues["sentence_end"].split(text[max(0, spans[0][0] - TENSE_REACH) : spans[0][0]])[-1]
    after = cues["sentence_end"].split(text[spans[-1][1] : spans[-1][1] + TENSE_REACH])[0]
    rest = text
    for span in spans:
        rest = blank(rest, span)
    rest = rest[spans[0][0] - len(before) : spans[-1][1] + len(after)]
    bounds = find_bounds(rest, language, said_at)
    has_days = bool(rule.weekdays or rule.days)
    start, others = _start(rule, bounds, today)
    rule = rule.starting(start or today)
    # "Every other Tuesday" starts on the coming one, whichever week that is in.
    origin = next(replace(rule, interval=1).occurrences(start or today, start or today), None)
    if origin is None:
        return None
    if bounds.end:
        rule = replace(rule, until=end_after(bounds.end, origin, said_at))
    elif bounds.length:
        rule = replace(rule, until=bounds.length.last_day(origin))
    elif times := cues["times"].search(rest):
        count = next(words for words in times.groupdict().values() if words)
        rule = replace(rule, count=min(int(read_number(count, language.numerals)), MOST_TIMES)).starting(origin)
    first = next(rule.occurrences(origin, today), None)
    clause = cues["new_clause"].split(before)[-1], cues["new_clause"].split(after)[0]
    is_denied = cues["unreal_lead"].search(clause[0]) or cues["unreal_tail"].search(clause[1])
    is_past = cues["past_habit"].search(before) and not cues["present_habit"].search(clause[0])
    is_routine = any("routine" in piece.values for piece in pieces) or len(rule.weekdays) > _MOST_DAYS_OF_AN_APPOINTMENT
    return Repeat(
        rule,
        first or origin,
        tuple(spans),
        holds=bool(first and not (is_denied or is_past)),
        is_placed=has_days or bool(start) or rule.frequency == "DAILY",
        names_day=(has_days or bool(start and bounds.start and bounds.start.reading.day and rule.frequency != "DAILY"))
        and not (is_routine and not rule.position),
        names_other_day=others,
    )


def _start(rule: Recurrence, bounds: Bounds, today: date) -> tuple[date | None, bool]:
    """Returns the day that the series is counted from, and whether another day to come is named."""
    coming = [each.due for each in bounds.others if each.due and each.due > today]
    if bounds.start:
        return bounds.start.reading.day or bounds.start.reading.days.start, bool(coming)
    # As in "every other Tuesday, next on 9 March".
    has_days = rule.weekdays or rule.days
    if coming and has_days and coming[0] == next(replace(rule, interval=1).occurrences(coming[0], coming[0]), None):
        return (coming[0] if rule.interval > 1 else None), False
    return None, bool(coming)
