"""Finds the date phrases of a text, and reads each in the light of its neighbours."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import zip_longest

from memory.language.dates.fields import Fields, read_fields
from memory.language.dates.readings import Reading, Tense, read
from memory.language.dates.rules import Language, Rule, rules_for
from memory.language.dates.weekdays import Dated, Tie, as_one, is_weekday
from memory.language.folding import NARROW

# How far a word can stand from a date and still qualify it, or give its tense.
NEAR, TENSE_REACH = 24, 120


@dataclass(frozen=True)
class Phrase:
    span: tuple[int, int]
    fields: Fields
    language: Language


@dataclass(frozen=True)
class Mention(Dated):
    span: tuple[int, int]
    language: Language
    due: date | None


def find_mentions(text: str, said_at: datetime, prefer: Tense | None) -> list[Mention]:
    languages = rules_for(text)
    # Folding keeps every character's position, so spans hold for the original.
    text = text.translate(NARROW).translate(languages[0].folding)
    mentions: list[Mention] = []
    waiting: Phrase | None = None
    phrases = _phrases(text, languages)
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if phrase.fields.needs_anchor:
            waiting = phrase
            continue
        tense = _tense_at(text, phrase.span, languages[0])
        if phrase.fields.not_in_past and tense == "past" and not _anchor(text, phrase, mentions):
            continue
        mention = _place(text, phrase, mentions, said_at, tense or prefer)
        if mention and waiting and _joined(text, waiting.span, phrase, "anchor_gap"):
            mention = _count_from(text, mention, waiting, said_at)
        if mention:
            _add(text, mentions, mention, following, said_at, tense or prefer)
    return mentions


def _phrases(text: str, languages: list[Language]) -> list[Phrase]:
    """Where matches overlap the longest wins, and of equals the earliest rule."""
    lowered = text.lower()
    passed: dict[int, bool] = {}
    matches: list[tuple[tuple[int, int], re.Match[str], Rule, Language]] = []
    for language in languages:
        for rule in language.rules:
            for gate in rule.needs:
                if id(gate) not in passed:
                    passed[id(gate)] = bool(gate.search(lowered))
                if not passed[id(gate)]:
                    break
            else:
                group = "span" if "span" in rule.pattern.groupindex else 0
                matches += [(found.span(group), found, rule, language) for found in rule.pattern.finditer(text)]
    taken = bytearray(len(text))
    phrases = []
    for (start, end), found, rule, language in sorted(matches, key=lambda match: match[0][0] - match[0][1]):
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            phrases.append(Phrase((start, end), read_fields(found, rule, language), language))
    return sorted((phrase for phrase in phrases if not phrase.fields.skip), key=lambda phrase: phrase.span)


def _tense_at(text: str, span: tuple[int, int], language: Language) -> Tense | None:
    """Tells whether the sentence around a date speaks of the past or the future."""
    cues = language.cues
    before = cues["sentence_end"].split(text[max(0, span[0] - TENSE_REACH) : span[0]])[-1]
    after = cues["sentence_end"].split(text[span[1] : span[1] + TENSE_REACH])[0]
    # A word that touches the date outranks the verb: "booked it for Friday", "is broken since Friday".
    if cues["past_lead"].search(before):
        return "past"
    if cues["future_lead"].search(before) or cues["future_tail"].match(after):
        return "future"
    clause_before, clause_after = cues["clause_end"].split(before)[-1], cues["clause_end"].split(after)[0]
    if language.verb_follows_date:
        places = [(clause_after, -1), (clause_before, -1), (after, 0), (before, -1)]
    else:
        places = [(clause_before, -1), (clause_after, 0), (after, 0), (before, -1)]
    for words, nearest in places:
        if found := list(cues["tense"].finditer(words)):
            return "past" if found[nearest]["past"] else "future"
    return None


def _place(
    text: str, phrase: Phrase, mentions: list[Mention], said_at: datetime, tense: Tense | None
) -> Mention | None:
    """Reads one phrase. When it continues the last of `mentions`, that one is taken off and comes back merged."""
    fields, last = phrase.fields, mentions[-1] if mentions else None
    if anchor := _anchor(text, phrase, mentions):
        mentions.pop()
        return _count_from(text, anchor, phrase, said_at)
    if fields.follows_anchor or (
        fields.amounts and phrase.language.cues["unknown_anchor"].search(_before(text, phrase.span))
    ):
        return None
    if last and _ends_range(text, last, phrase):
        return _close_range(text, phrase, mentions, said_at, tense)
    reading = read(fields, said_at, tense)
    return _mention(text, phrase, reading) if reading else None


def _add(
    text: str,
    mentions: list[Mention],
    mention: Mention,
    following: Phrase | None,
    said_at: datetime,
    tense: Tense | None,
) -> None:
    """Appends a mention, after merging into it those just before it that name the same day."""
    while mentions and (tie := _tie(text, mentions, mention, following)):
        if not (one := as_one(mentions[-1], mention, tie, said_at, tense)):
            break
        start, end = mentions.pop().span[0], mention.span[1]
        end += text.startswith(")", end) and text.count("(", start, end) > text.count(")", start, end)
        merged = _mention(text, Phrase((start, end), one.fields, mention.language), one.reading)
        mention = replace(merged, ends_range=one.ends_range)
    mentions.append(mention)


def _tie(text: str, mentions: list[Mention], mention: Mention, following: Phrase | None) -> Tie | None:
    """Tells how the words around them tie a mention to the one before it."""
    last, cues = mentions[-1], mention.language.cues

    def between(earlier: Mention, later: Mention | Phrase, gap: str) -> bool:
        return any(side.language.cues[gap].fullmatch(text, earlier.span[1], later.span[0]) for side in (earlier, later))

    is_closed = bool(cues["aside_end"].match(text, mention.span[1]))
    if between(last, mention, "apposition_gap"):
        # In "today on Friday's menu" and 周五下周的计划 the second belongs to what follows it.
        stands_alone = not cues["possessive"].match(text, mention.span[1]) if mention.reading.day else is_closed
        return Tie.TIGHT if stands_alone else Tie.LOOSE
    if not between(last, mention, "aside_gap"):
        return Tie.LOOSE if between(last, mention, "same_day_gap") else None
    is_listed = (following and between(mention, following, "list_gap")) or (
        len(mentions) > 1 and between(mentions[-2], last, "list_gap")
    )
    if is_weekday(last.fields) and mention.fields.day is not None and (mention.fields.month or not is_listed):
        return Tie.TIGHT  # "Friday, 3 March" is how a date is written, whatever follows.
    return Tie.ASIDE if is_closed and not is_listed else Tie.LOOSE


def _ends_range(text: str, last: Mention, phrase: Phrase) -> bool:
    cues, before = phrase.language.cues, _before(text, last.span)
    if _joined(text, last.span, phrase, "range_gap"):
        # "Moved from Friday to Tuesday" names two days, not the time between them.
        return not (cues["moved_lead"].search(before) or cues["moved_tail"].match(text, phrase.span[1]))
    return _joined(text, last.span, phrase, "between_gap") and bool(cues["between_lead"].search(before))


def _close_range(
    text: str, phrase: Phrase, mentions: list[Mention], said_at: datetime, tense: Tense | None
) -> Mention | None:
    """Each end of a range lends the other what it leaves out: "3 March to the 5th", "March to May 2023"."""
    fields, first = phrase.fields, mentions[-1]
    if not fields.year_stated or fields == Fields(weekday=fields.weekday, day=fields.day):
        reading = read(fields, datetime.combine(first.reading.days.start, said_at.timetz()), "future")
    else:
        reading = read(fields, said_at, tense)
        if reading and not first.fields.year_stated:
            start = read(first.fields, datetime.combine(reading.days.end, said_at.timetz()), "past")
            mentions[-1] = _mention(text, Phrase(first.span, first.fields, phrase.language), start or first.reading)
    return replace(_mention(text, phrase, reading), ends_range=True) if reading else None


def _anchor(text: str, phrase: Phrase, mentions: list[Mention]) -> Mention | None:
    """Finds the day just before a distance, from which the distance counts, as in 明日の3日後."""
    if phrase.fields.amounts and mentions and mentions[-1].reading.day:
        return mentions[-1] if _joined(text, mentions[-1].span, phrase, "distance_gap") else None
    return None


def _count_from(text: str, anchor: Mention, distance: Phrase, said_at: datetime) -> Mention | None:
    start = anchor.reading.day or anchor.reading.limit or anchor.reading.days.start
    reading = read(distance.fields, datetime.combine(start, said_at.timetz()), None)
    span = (min(anchor.span[0], distance.span[0]), max(anchor.span[1], distance.span[1]))
    fields = replace(anchor.fields, weekday=None, passing=False, exact=True)
    return _mention(text, Phrase(span, fields, distance.language), reading) if reading else None


def _mention(text: str, phrase: Phrase, reading: Reading) -> Mention:
    cues = phrase.language.cues
    hedged = cues["hedge_lead"].search(_before(text, phrase.span)) or cues["hedge_tail"].match(text, phrase.span[1])
    due = None if reading.vague else reading.day or (None if hedged else reading.limit)
    return Mention(phrase.fields, reading, ends_range=False, span=phrase.span, language=phrase.language, due=due)


def _before(text: str, span: tuple[int, int]) -> str:
    return text[max(0, span[0] - NEAR) : span[0]]


def _joined(text: str, earlier: tuple[int, int], phrase: Phrase, gap: str) -> bool:
    return bool(phrase.language.cues[gap].fullmatch(text, earlier[1], phrase.span[0]))
