"""Reads the words of one amount, such as "62 quid" or 1万2千円, as a value and a canonical unit."""

import re
import tomllib
from decimal import Decimal
from pathlib import Path

from memory.language.dates.rules import read_data
from memory.language.detection import language_of
from memory.language.folding import fold

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_UNITS = {unit: re.compile(spellings) for unit, spellings in _DATA["units"].items()}
_CUES = {name: re.compile(_DATA[name]) for name in ("distance", "weight", "money", "china", "filler")}
_SCALES: dict[str, int] = _DATA["scales"]
_HAN_DIGITS = {word: value for word, value in read_data("han")["numerals"].items() if value < 10 and word != "元"}
_HAN_DIGITS |= {"兩": 2}
_CARDINALS = {word: value for word, value in read_data("en")["numerals"].items() if value < 100}
_CARDINALS = {word: value for word, value in _CARDINALS.items() if not re.search("(st|nd|rd|th)$", word)} | {"zero": 0}

_DIGITS = r"\d+(?:[.,']\d+| \d{3}(?!\d))*|\.\d+"
_WORDS = "|".join(word for word in [*_CARDINALS, *_SCALES] if word.isascii())
# 千 opens the names of some units.
_HAN = f"(?!(?<=.)千[米克卡])[{''.join(word for word in [*_HAN_DIGITS, *_SCALES] if not word.isascii())}]"
_TOKEN = re.compile(rf"{_DIGITS}|(?<![a-z])(?:{_WORDS})(?![a-z])|{_HAN}")
_NUMBER = re.compile(rf"(?:{_TOKEN.pattern})(?:(?:[ -]| and |(?: point |点)(?!$))?(?:{_TOKEN.pattern}))*")
_HALF = re.compile(r"\b(?:and )?(?:a )?half\b(?: an?\b)?|半|1⁄2")
_ARTICLE = re.compile(r"^an?\b")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
# What a memory's columns hold.
_LONGEST_WORDS, _LONGEST_UNIT, _LARGEST, _PLACES = 80, 32, Decimal(10) ** 15, Decimal("0.0001")


def read_amount(words: str, *, context: str = "") -> tuple[Decimal, str] | None:
    """`context` is the sentence, which settles ¥, "pounds", "5k" and キロ. A bare number has the unit ""."""
    if len(words) > _LONGEST_WORDS:
        return None
    text = " ".join(fold(words.replace("½", " half ")).split())
    text, halves = _HALF.subn(" ", text)
    context = fold(f"{context} {words}")
    if clock := _CLOCK.search(text):
        value, unit = _read_clock(clock, _unit(text[clock.end() :], context))
    elif numbers := list(_NUMBER.finditer(text)):
        value, unit = _read_parts(text, numbers, context)
    elif (halves or _ARTICLE.match(text)) and (unit := _unit(_ARTICLE.sub("", text), context)):
        if unit not in _UNITS:
            return None  # "A lot" is no amount.
        value = Decimal(bool(_ARTICLE.match(text)))
    else:
        return None
    value += Decimal("0.5") * halves
    if unit in _DATA["coins"]:
        unit, share = _DATA["coins"][unit]
        value /= share
    if value >= _LARGEST:
        return None
    value = value.quantize(_PLACES)
    value = value.quantize(1) if value == int(value) else value.normalize()
    return -value if text.startswith(("-", "−")) else value, unit[:_LONGEST_UNIT]


def _read_clock(clock: re.Match[str], unit: str) -> tuple[Decimal, str]:
    """A time such as 24:30 is in minutes, unless it has three parts or says otherwise."""
    value = Decimal(clock[1]) + Decimal(clock[2]) / 60 + Decimal(clock[3] or 0) / 3600
    return value, "h" if clock[3] or unit == "h" else "min"


def _read_parts(text: str, numbers: list[re.Match[str]], context: str) -> tuple[Decimal, str]:
    first, *others = numbers
    sign, after = _unit(text[: first.start()], context), text[first.end() : others[0].start() if others else None]
    sign, unit, value = sign if sign in _UNITS else "", _unit(after, context), _read_number(first[0])
    if sign and unit == "m":
        return value * _SCALES["million"], sign
    # A code outranks the sign that it shares: "$40 CAD".
    unit = unit if not sign or (unit in _UNITS and unit.isupper()) else sign
    if not unit and first[0].endswith("k") and _CUES["distance"].search(context) and not _CUES["money"].search(context):
        return (value, "steps") if "step" in context else (value / 1000, "km")
    if others:
        part, rest = _unit(text[others[0].end() :], context), _read_number(others[0][0])
        if share := _DATA["parts"].get(unit, {}).get(part):
            value += rest / share
        elif unit.isupper() and part in ("", "cent", "p", "pence") and rest < 100:
            value += rest / (10 if unit == "CNY" and rest < 10 else 100)  # 三块五, "four pounds fifty"
    return value, unit


def _read_number(text: str) -> Decimal:
    whole, *fraction = re.split(" point |点", text, maxsplit=1)
    tokens = _TOKEN.findall(whole)
    if fraction:
        after = _TOKEN.findall(fraction[0])
        digits = "".join(str(int(_value(token))) for token in after if token not in _SCALES)
        tokens = [f"{int(_read_number(whole))}.{digits}0000", *(token for token in after if token in _SCALES)]
    if len(tokens) > 1 and all(token in _HAN_DIGITS for token in tokens):
        return Decimal("".join(str(_HAN_DIGITS[token]) for token in tokens))
    # Each scale multiplies all that came since the last larger one.
    groups: list[tuple[Decimal, int]] = []
    for token in tokens:
        if scale := _SCALES.get(token):
            smaller = Decimal(0)
            while groups and groups[-1][1] < scale:
                smaller += groups.pop()[0]
            groups.append(((smaller or Decimal(1)) * scale, scale))
        else:
            groups.append((_value(token), 1))
    # In 三百五 and 1万2 the last digit is of the next place down.
    if len(tokens) > 2 and not tokens[-2].isascii() and len(tokens[-1]) == 1 and tokens[-1] not in _SCALES:
        groups[-1] = (groups[-1][0] * _SCALES.get(tokens[-2], 10) / 10, 1)
    return sum((value for value, _scale in groups), Decimal(0))


def _value(token: str) -> Decimal:
    if token in _CARDINALS or token in _HAN_DIGITS:
        return Decimal((_CARDINALS | _HAN_DIGITS)[token])
    *groups, last = re.split("[.,' ]", token)
    marks = re.findall("[.,' ]", token)
    # Three digits after a comma are thousands. After a point they are so only where there are several points.
    is_grouped = len(last) == 3 and len(set(marks)) == 1 and marks != ["."] and groups[0] != "0"
    return Decimal("".join(groups) + last if is_grouped or not marks else f"{''.join(groups)}.{last}")


def _unit(words: str, context: str) -> str:
    words = " ".join(_CUES["filler"].sub(" ", words).split()).strip(" .,;:!?~-−+()。、")
    opening = re.split("[ /]", words)[0]
    unit = next((unit for each in (words, opening) for unit, name in _UNITS.items() if name.fullmatch(each)), "")
    if unit == "¥":
        return "CNY" if language_of(context, by="presence") == "zh" or _CUES["china"].search(context) else "JPY"
    if unit == "pound":
        return "lb" if _CUES["weight"].search(context) and not _CUES["money"].search(context) else "GBP"
    if unit == "kilo":
        return "km" if _CUES["distance"].search(context) and not _CUES["weight"].search(context) else "kg"
    return unit or _singular(opening)


def _singular(word: str) -> str:
    if word in _DATA["singulars"]:
        return str(_DATA["singulars"][word])
    return re.sub(r"(?<=\w\w)ies$", "y", re.sub(r"(?:(?<=ss|sh|ch)es|(?<=x)es|(?<=\w[^sui])(?<!\w\wie)s)$", "", word))
