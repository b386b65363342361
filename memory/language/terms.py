"""Turns text into index terms. Changing what it returns outdates stored passages: see docs/contributing.md."""

import hashlib
import threading
import tomllib
from collections.abc import Iterator, Set
from functools import lru_cache
from pathlib import Path

import regex
import Stemmer

from memory.language.detection import UNSPACED, UNSPACED_RUN
from memory.language.folding import fold_case, fold_width_and_accents

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
STOP_WORDS = frozenset(_LISTS["stop_words"].split())
_STOP_PHRASES = regex.compile("|".join(sorted(_LISTS["stop_phrases"].split(), key=len, reverse=True)))
_BASE_FORMS = {form: forms.split()[0] for forms in _LISTS["irregular_forms"].split(";") for form in forms.split()}

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
_TOKEN = regex.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:(?:_+|[-./:@]){_LETTER}+)*)|(\p{{So}})", regex.V1)
_JOINER = regex.compile(r"[-_./:@]+")
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """Returns the stem of each word, an identifier whole and in parts, and each unspaced character and pair."""
    return list(_terms(fold_width_and_accents(text), skip=frozenset()))


def keywords(text: str) -> list[str]:
    """Returns the terms of a query that say what it is about."""
    return list(_terms(_STOP_PHRASES.sub(" ", fold_width_and_accents(text)), skip=STOP_WORDS))


def split_words(text: str) -> list[str]:
    """Returns the words as they are written. A run of a script without spaces counts as one."""
    return [run or token for run, token, symbol in _TOKEN.findall(text) if not symbol]


def words_among(text: str, wanted: Set[str]) -> list[str]:
    """Returns the words, or the stretches of a script without spaces, that give one of the wanted terms."""
    found = []
    for word in split_words(fold_width_and_accents(text)):
        if not UNSPACED_RUN.match(word):
            found += [word] if wanted & set(terms(word)[:1]) else []
            continue
        pairs = {
            start
            for start in range(len(word))
            if word[start : start + 2] in wanted and len(word) - start > (len(word) > 1)
        }
        found += "".join(letter if {place, place - 1} & pairs else " " for place, letter in enumerate(word)).split()
    return list(dict.fromkeys(found))


def is_identifier(term: str) -> bool:
    """An identifier is a term such as order_items or ERR-4012, and not "dairy-free", "and/or", "e.g" or "3.5"."""
    is_joined = len(term) > 4 and bool(_JOINER.search(term))
    return is_joined and not term.replace("-", "").replace("/", "").isalpha()


def is_code(term: str) -> bool:
    """A code is an identifier, a hash or an order number. To a model, all codes of one kind mean the same."""
    return is_identifier(term) or (len(term) > 4 and term.isalnum() and not term.isalpha())


@lru_cache(maxsize=50_000)
def term_key(term: str) -> int:
    """Returns a 56-bit hash, which the index holds in place of the term."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest())


def _terms(plain: str, *, skip: frozenset[str]) -> Iterator[str]:
    for run, token, symbol in _TOKEN.findall(plain):
        if run:
            yield from run
            yield from (run[start : start + 2] for start in range(len(run) - 1))
        elif symbol:
            yield symbol
        else:
            yield from _token_terms(token, skip)


@lru_cache(maxsize=50_000)
def _token_terms(token: str, skip: frozenset[str]) -> tuple[str, ...]:
    parts = _JOINER.split(token)
    humps = [hump for part in parts if _CAMEL_HUMP.search(part) for hump in _CAMEL_HUMP.split(part)]
    stems = [_stem(word) for word in map(fold_case, parts + humps) if word not in skip]
    return (fold_case(token), *stems) if len(parts) > 1 else tuple(stems)


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    with _stemmer_lock:
        return str(_stemmer.stemWord(_BASE_FORMS.get(word, word)))
