"""Checks that a merged text says all that its sources say, and nothing else. In doubt it refuses."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from memory.language import statements
from memory.language.detection import language_or_script
from memory.language.sentences import split_losslessly
from reflection.dream.models import DreamChange
from reflection.lifecycle.wording import NEGATIONS, PATTERNS, Role, Token, tokens, without_filler

Fault = DreamChange.Fault
Claim = tuple[Token, ...]

# The share of a statement's ordinary words that must stay. Han characters all must, since any may be a name.
WORDS_KEPT = 0.8
WORDS_ADDED = 0.2
_NEGATED_WORDS = 2
_VALUE_TAIL = 3

_LIST = regex.compile(r"(?P<opening>.+?)(?::\s|：)(?P<items>.+)")
_ITEM_BREAK = regex.compile(r"[;；]\s*")
_FAULTS = {Role.NUMBER: Fault.NUMBERS, Role.DAY: Fault.DATES, Role.NAME: Fault.NAMES}


def find_fault(sources: Sequence[str], result: str) -> str:
    """Returns the fault of the result, or "" when nothing is lost."""
    said = [claim for source in sources for claim in claims(source)]
    written = claims(result)
    if not written:
        return Fault.CONTENT
    # A source with few words of its own script may be read either way.
    if language_or_script(result) not in {language_or_script(text) for text in (*sources, " ".join(sources))}:
        return Fault.LANGUAGE
    before, after = ({token.text for claim in side for token in claim} for side in (said, written))
    if len(before & after) * 2 < min(len(before), len(after)):
        return Fault.LANGUAGE
    if _negations(said) != _negations(written):
        return Fault.NEGATIONS
    for role, fault in _FAULTS.items():
        if _with_role(said, role) - after or _with_role(written, role) - before:
            return fault
    if len(after - before) > WORDS_ADDED * len(after):
        return Fault.CONTENT
    for claim in said:
        holders = [other for other in written if _holds(other, claim)]
        if not holders:
            return Fault.CONTENT
        if not any(_keeps_numbers(other, claim) for other in holders):
            return Fault.NUMBERS
    return ""


def keeps_details(full: str, other: str) -> bool:
    """Says whether one wording has every name, number, date and negation of another, each sort in the same order."""
    kept, said = _plain_tokens(full), _plain_tokens(other)
    for role in _FAULTS:
        texts = iter(token.text for token in kept)
        if not all(token.text in texts for token in said if token.role == role):
            return False
    if not all(name in full for name in PATTERNS["han_name"].findall(other)):
        return False
    return sum(token.role in NEGATIONS for token in kept) >= sum(token.role in NEGATIONS for token in said)


def fullness(text: str) -> tuple[int, int, int]:
    """Ranks wordings by their details, and then by their words. A first word's capital doesn't make it a name."""
    read = _plain_tokens(text)
    return sum(token.role != Role.WORD for token in read[1:]), len(read), len(text)


def _plain_tokens(text: str) -> list[Token]:
    return [token for claim in claims(PATTERNS["no_number"].sub("", text)) for token in claim]


@lru_cache(maxsize=2000)
def claims(text: str) -> tuple[Claim, ...]:
    """Splits a text into its statements. "Opening: one; two" makes two, each with the opening."""
    found = []
    for sentence in map(without_filler, split_losslessly(text)):
        listed = _LIST.fullmatch(sentence)
        opening = tokens(listed["opening"]) if listed else ()
        found += [opening + tokens(item) for item in _ITEM_BREAK.split(listed["items"] if listed else sentence)]
    return tuple(filter(None, found))


def in_conflict(one: str, other: str) -> bool:
    """Two texts conflict if one corrects the other, or if they differ only in a negation or in their last value."""
    first, second = statements.read(one), statements.read(other)
    if statements.corrects(first, second) or statements.corrects(second, first):
        return True
    return any(_contradict(mine, theirs) for mine in claims(one) for theirs in claims(other))


def _contradict(one: Claim, other: Claim) -> bool:
    plain, other_plain = ([token for token in claim if token.role not in NEGATIONS] for claim in (one, other))
    if plain == other_plain:
        return len(one) != len(other)
    if len(plain) != len(other_plain):
        return False
    differing = [place for place, pair in enumerate(zip(plain, other_plain, strict=True)) if pair[0] != pair[1]]
    are_values = all(Role.WORD not in (plain[place].role, other_plain[place].role) for place in differing)
    return are_values and differing[0] >= max(len(plain) - _VALUE_TAIL, 1) and differing[-1] - differing[0] < 2


def _with_role(side: Sequence[Claim], role: Role) -> set[str]:
    return {token.text for claim in side for token in claim if token.role == role}


def _negations(side: Sequence[Claim]) -> set[tuple[str, ...]]:
    return {negated for claim in side for negated in _negated(claim)}


def _negated(claim: Claim) -> Iterator[tuple[str, ...]]:
    """Yields each negation with the words that it bears on, so that one that moved is noticed."""
    texts = [token.text for token in claim]
    for place, token in enumerate(claim):
        if token.role == Role.NEGATION:
            yield tuple(texts[place : place + _NEGATED_WORDS + 1])
        elif token.role == Role.NEGATION_AFTER:
            yield ("", *texts[max(place - _NEGATED_WORDS, 0) : place])


def _holds(written: Claim, said: Claim) -> bool:
    present = {token.text for token in written}
    missing = [token for token in said if token.text not in present and token.role != Role.NEGATION_AFTER]
    if any(token.role != Role.WORD or not token.text.isascii() for token in missing):
        return False
    names = iter(token.text for token in written)
    # Names must keep their order, or "Ana reports to Ben" could be turned round.
    in_order = all(token.text in names for token in said if token.role == Role.NAME)
    return in_order and len(missing) <= (1 - WORDS_KEPT) * len(said) and set(_negated(said)) <= set(_negated(written))


def _keeps_numbers(written: Claim, said: Claim) -> bool:
    """Checks that each number is still between the same words, so that no two numbers or units were swapped."""
    places = list(_numbers(written))
    return all(
        any(number == other and set(before[-1:]) <= set(lead) and after in ("", unit) for other, lead, unit in places)
        for number, before, after in _numbers(said)
    )


def _numbers(claim: Claim) -> Iterator[tuple[str, list[str], str]]:
    """Yields each number or day, with the words since the one before it and the word that follows."""
    lead: list[str] = []
    for place, token in enumerate(claim):
        if token.role in (Role.NUMBER, Role.DAY):
            yield token.text, lead, "".join(following.text for following in claim[place + 1 : place + 2])
            lead = []
        else:
            lead = [*lead, token.text]
