"""Turns text into index terms. Changing what it returns needs `daybook reindex`."""

import hashlib
import threading
import tomllib
import unicodedata
from collections.abc import Iterator, Set
from functools import lru_cache
from importlib.resources import files

import regex
import Stemmer

_LANGUAGE = tomllib.loads(files("memory.language").joinpath("text.toml").read_text("utf-8"))
STOP_WORDS = frozenset(_LANGUAGE["stop_words"].split())
CUES = {name: regex.compile(pattern) for name, pattern in _LANGUAGE["cues"].items()}
PRONOUNS: dict[str, str] = _LANGUAGE["pronouns"]
_STOP_PHRASES = regex.compile("|".join(sorted(_LANGUAGE["stop_phrases"].split(), key=len, reverse=True)))
_BASE_FORMS = {form: forms.split()[0] for forms in _LANGUAGE["irregular_forms"].split(";") for form in forms.split()}

# Scripts that are written without spaces between words, or that glue particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー々\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
_TOKEN = regex.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:(?:_+|[-./:@]){_LETTER}+)*)|(\p{{So}})", regex.V1)
_JOINER = regex.compile(r"[-_./:@]+")
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
# A kana's voicing mark makes another sound, so only marks on alphabets are accents.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{Mn}*)\p{Mn}|[\p{Cf}\p{Variation_Selector}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """Evens out letter case, width and accents."""
    return _lower(_plain(text))


def terms(text: str) -> list[str]:
    """Stems of words; an identifier whole and in parts; each character and pair of a script without spaces."""
    return list(_terms(_plain(text), skip=frozenset()))


def keywords(text: str) -> list[str]:
    """The terms of a query that say what it is about."""
    return list(_terms(_STOP_PHRASES.sub(" ", _plain(text)), skip=STOP_WORDS))


def words(text: str) -> list[str]:
    """As they are written. A run of a script without spaces counts as one."""
    return [run or token for run, token, symbol in _TOKEN.findall(text) if not symbol]


def words_among(text: str, wanted: Set[str]) -> list[str]:
    """The words of a text that give one of these terms. Of a script without spaces, the stretches that do."""
    found = []
    for word in words(_plain(text)):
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


def unspaced_share(text: str) -> float:
    letters = sum(character.isalpha() for character in text)
    return sum(map(len, UNSPACED_RUN.findall(text))) / max(letters, 1)


def is_mostly_unspaced(text: str) -> bool:
    return unspaced_share(text) >= 0.3


def is_identifier(term: str) -> bool:
    """Such as order_items or ERR-4012, and not "dairy-free", "and/or", "e.g" or "3.5"."""
    is_joined = len(term) > 4 and bool(_JOINER.search(term))
    return is_joined and not term.replace("-", "").replace("/", "").isalpha()


def is_code(term: str) -> bool:
    """An identifier, or a word such as a hash or an order number. To a model, all of one kind mean the same."""
    return is_identifier(term) or (len(term) > 4 and term.isalnum() and not term.isalpha())


@lru_cache(maxsize=50_000)
def term_key(term: str) -> int:
    """A 56-bit hash, which the index holds in place of the term."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest())


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _lower(text: str) -> str:
    return text.lower() if text.isascii() else text.casefold().translate(_STROKED)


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
    stems = [_stem(word) for word in map(_lower, parts + humps) if word not in skip]
    return (_lower(token), *stems) if len(parts) > 1 else tuple(stems)


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    with _stemmer_lock:
        return str(_stemmer.stemWord(_BASE_FORMS.get(word, word)))
