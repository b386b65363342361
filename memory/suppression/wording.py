"""A statement's wording is hashed into its tombstone as the first release normalised it. Never change the result.

Erased text is gone, so its hash can't be made again. That is why this module shares no code or rule with the parser.
"""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path

import regex

_RULES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}")
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)", regex.ASCII)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{Mn}*)\p{Mn}|[\p{Cf}\p{Variation_Selector}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_WORD = regex.compile(
    r"(?<!\w)-?\d+(?:[.:]\d+)*|\d+|[\p{Katakana}ー]+|[\p{Han}\p{Hiragana}]|[\p{S}%]"
    r"|[[\p{L}\p{M}\d_]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+",
    regex.V1,
)


def frozen_key(text: str) -> str:
    """Ignores case, width, accents, punctuation, filler, contractions, polite endings and how numbers are written."""
    is_spaced = len(_HAN.findall(text)) + len(_KANA.findall(text)) <= text.count(" ")
    rules = _RULES["en" if is_spaced else "ja" if _KANA.search(text) else "zh"]
    said = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).replace("’", "'"))
    said = _compiled(rules["number"]).sub(lambda found: _in_digits(found[0], rules["numerals"]), said)
    for name, spellings in _RULES["aliases"].items():
        said = _compiled(f"(?<![a-z])(?:{spellings})(?![a-z])").sub(name, said)
    for pattern, replacement in rules["rewrites"]:
        said = _compiled(pattern).sub(replacement, said)
    said = " ".join(_compiled(rules["filler"]).sub("", said).split()).strip(" ,、:")
    said = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", said)))
    words = _WORD.findall(said.casefold().translate(_STROKED))
    light_words = rules["light_words"].split()
    return "wording " + (" ".join(word for word in words if word not in light_words) or text)


def _in_digits(number: str, numerals: dict[str, int]) -> str:
    values = [numerals[word] for word in regex.findall(r"[a-z]+|[^\x00-\x7f]", number.lower()) if word in numerals]
    if not number.isascii() and len(values) > 1 and max(values) < 10:
        return f"{float(''.join(map(str, values))):.0f}"
    total = pending = 0.0
    for value in values:
        if value >= 100 or (value == 10 and not number.isascii()):
            total, pending = total + (pending or 1) * value, 0
        else:
            pending += value
    return f"{total + pending:.0f}"


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern.replace("\n", ""), regex.IGNORECASE)
