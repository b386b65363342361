"""Weighs each word of a statement by what it gives away. A script without spaces goes by pairs of characters."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

import regex

from memory.language.detection import KANA
from memory.language.folding import fold
from memory.language.numerals import THOUSANDS_COMMA
from memory.language.terms import STOP_WORDS, terms
from memory.language.tokens import encoding


class Weight(IntEnum):
    FRAMING = 0  # "live", 喜欢
    EVERYDAY = 1  # "street", 12
    PLAIN = 2  # "green", 猫
    NAME = 3  # "Max": telling with its capital, and plain without
    TELLING = 4  # "peanuts", 腾讯, a long number


Words = Mapping[str, Weight]

# The tokenizer's vocabulary lists words by how common they are. Those past this place are rare.
COMMON_TOKENS = 10_000
# Stems are cut to this length, so that "allergic" meets "allergy".
STEM_LENGTH = 6

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KATAKANA = regex.compile(r"[\p{Katakana}ー]{2,}")
_IDEOGRAPHS = regex.compile(r"[\p{Han}々\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
# Hiragana is grammar, except for a noun that stands between particles.
_HIRAGANA_NOUN = regex.compile(
    r"(?<=^|[\s、。「]|\P{Hiragana}[はがをの]|わたし[はの])\p{Hiragana}{2,5}?(?=[がをはの通町市区村駅\p{Katakana}]|です|と[言申呼])"
)
# Hiragana may also start a word that ends in an ideograph, such as うつ病.
_MIXED_NOUN = regex.compile(r"(?<=^|[\s、。「]|\P{Hiragana}[はがをので、]|わたし[はの])\p{Hiragana}{2,5}\p{Han}")
_SPACED = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Devanagari}]+|\d+")
_MULTIPLES = {"k": 1000, "K": 1000, "千": 1000, "万": 10_000, "萬": 10_000}
_SHORT_NUMBER = re.compile(rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,4}})?) ?([{''.join(_MULTIPLES)}])(?![A-Za-z\d])")


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return next(iter(terms(word)), word)[:STEM_LENGTH] if word.isascii() and word.isalpha() else word


def _any_of(listed: list[str]) -> re.Pattern[str]:
    unspaced = sorted((word for word in listed if _IDEOGRAPHS.fullmatch(word)), key=len, reverse=True)
    return re.compile(f"({'|'.join(unspaced)})")


_LISTED = {_stem(word): Weight.EVERYDAY for word in _LISTS["everyday"].split()}
_LISTED |= {_stem(word): Weight.FRAMING for word in _LISTS["framing"].split()}
_CHINESE, _JAPANESE = _LISTS["chinese_grammar"].split(), _LISTS["japanese_grammar"].split()
# One listed character is as often a part of a name, such as 日 of 日本, so only Chinese verbs split a run.
_CHINESE_VERBS = "住叫姓喝吃养爱用岁号不没想要"
_CHINESE_BREAKS = _any_of([*_CHINESE, *(word for word in _LISTED if len(word) > 1 or word in _CHINESE_VERBS)])
_JAPANESE_BREAKS = _any_of([*_JAPANESE, *(word for word in _LISTED if len(word) > 1)])


def read(text: str) -> Words:
    text = _with_plain_numbers(text)
    found: dict[str, Weight] = {}
    for word, weight in (*_spaced_words(text), *_unspaced_words(text)):
        found[word] = _LISTED.get(word, max(weight, found.get(word, weight)))
    return found


def among(text: str, wanted: Words) -> set[str]:
    """Returns the wanted words that the text has."""
    text = fold(_with_plain_numbers(text))
    spaced = set(map(_stem, _SPACED.findall(text)))
    digits, loans = "".join(filter(str.isdecimal, text)), [run for run in _KATAKANA.findall(text) if len(run) > 2]

    def has(word: str) -> bool:
        if _SPACED.match(word):
            return word in spaced or (len(word) > 3 and word in digits)
        return word in text or any(loan in word for loan in loans)

    return set(filter(has, wanted))


def _with_plain_numbers(text: str) -> str:
    """28,000, 28k and 2.8万 are one number."""
    text = THOUSANDS_COMMA.sub("", unicodedata.normalize("NFKC", text))
    return _SHORT_NUMBER.sub(lambda short: str(round(float(short[1]) * _MULTIPLES[short[2]])), text)


def _spaced_words(text: str) -> Iterator[tuple[str, Weight]]:
    for found in _SPACED.finditer(text):
        word = fold(found[0])
        if word.isdecimal():
            is_long = len(word) > 2 and len(word.rstrip("0")) > 1
            yield word, Weight.TELLING if is_long else Weight.EVERYDAY
        elif len(word) == 1 and word not in STOP_WORDS:
            yield word, Weight.EVERYDAY
        elif word not in STOP_WORDS:
            before = text[max(found.start() - 2, 0) : found.start()].strip()
            is_name = found[0][0].isupper() and before[-1:].isalnum()
            yield _stem(word), Weight.TELLING if _is_rare(f" {word}") else Weight.NAME if is_name else Weight.PLAIN


def _unspaced_words(text: str) -> Iterator[tuple[str, Weight]]:
    for word in (*_KATAKANA.findall(text), *_HIRAGANA_NOUN.findall(text), *_MIXED_NOUN.findall(text)):
        if not word.startswith(tuple(_JAPANESE)):
            yield word, Weight.TELLING
    breaks, grammar = (_JAPANESE_BREAKS, _JAPANESE) if KANA.search(text) else (_CHINESE_BREAKS, _CHINESE)
    for run in _IDEOGRAPHS.findall(text):
        for part in breaks.split(run):
            if not part or part in grammar:
                continue
            if len(part) == 1 or part in _LISTED:
                yield part, Weight.PLAIN
                continue
            for pair in (part[start : start + 2] for start in range(len(part) - 1)):
                yield pair, Weight.TELLING if len(encoding().encode_ordinary(pair)) > 1 else Weight.PLAIN


def _is_rare(word: str) -> bool:
    first, *rest = encoding().encode_ordinary(word)
    return bool(rest) or first > COMMON_TOKENS
