"""Patterns find the names that a round is about: tables, columns, metrics, code identifiers and glossary terms."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import chain

from memory.conversations.messages import NewMessage
from memory.core.validators import NAME_LENGTH
from memory.language.folding import fold

Glossary = Mapping[str, Sequence[str]]

MOST_ENTITIES = 40
# This runs on the write path, so a long round is read only this far.
CHARACTERS_READ = 20_000

_WORDS = tomllib.loads(files("memory.conversations").joinpath("entities.toml").read_text("utf-8"))
_NEVER = frozenset(_WORDS["sql_words"].split() + _WORDS["plain_words"].split())

_NAME = r"(?<![\w.])[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+"
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++(?:://|@)[!-~]+|\\[nrt]", re.ASCII)
_TOKEN = re.compile(rf"({_NAME})(\(\))?", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z]{2}[A-Z][a-z]|[A-Za-z]\w\.[a-z_]\w")
_ACRONYM = re.compile(r"[A-Z][A-Z0-9]{1,5}[A-Z]")
_SHOUTING = re.compile(r"\b[A-Z]++(?: [A-Z]++\b)+", re.ASCII)
_QUOTED = re.compile(r"(?<!`)`([^`\s]{2,80})`(?!`)")
_NAMED = re.compile(rf"({_NAME})(?= ?(?:{_WORDS['nouns_unspaced']}))", re.ASCII)
_NAMED_IN_ENGLISH = re.compile(rf"\bthe ({_NAME}) (?:{_WORDS['nouns_en']})\b", re.ASCII | re.IGNORECASE)
_ABOUT_DATA = re.compile(rf"\b(?:{_WORDS['data_cues']})\b", re.IGNORECASE)
# In small letters, "select one from the list" is English unless it starts a line, a quotation or code.
_STATEMENT = re.compile(
    r"(?:\b(?:SELECT|INSERT INTO|UPDATE|DELETE FROM|(?:CREATE|ALTER|DROP) TABLE)"
    r"|(?:^|(?<=[`\"])|(?<=: ))(?:select(?=[^;]{1,400}?\sfrom\s(?!the\b))|insert into|delete from))"
    r"\s(?:(?!\n\n|```|\. )[^;。])*",
    re.ASCII | re.MULTILINE,
)
_SQL_STRING = re.compile(r"'[^'\n]*'")
_IN_SQL = re.compile(
    r"(?:\b(?:select|distinct|from|join|into|update|table|where|by|set|as|having)\s+|[(,]\s*)"
    rf"(?=[\"`]?({_NAME})(?!\())|({_NAME})\s*(?:[=<>]|!=)",
    re.ASCII | re.IGNORECASE,
)


def round_entities(messages: Iterable[NewMessage], glossary: Glossary) -> list[str]:
    """System text and tool output are left out: they name much that the round is not about."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    texts = [text for said in spoken for text in (said.content, *(call["arguments"] for call in said.tool_calls))]
    share = CHARACTERS_READ // max(len(texts), 1)
    return find_entities("\n\n".join(text[:share] for text in texts), glossary)


def find_entities(text: str, glossary: Glossary) -> list[str]:
    """Glossary terms come first, and an alias gives its term. Each name comes once, as it was first written."""
    text = text[:CHARACTERS_READ]
    code = _ADDRESS.sub(" ", text)
    names = (name for name in chain(_sql_names(code), _marked_names(code), _code_names(code)) if _is_worth_noting(name))
    found: dict[str, str] = {}
    for name in chain(_glossary_terms(text, glossary), names):
        found.setdefault(name.casefold(), name)
    return list(found.values())[:MOST_ENTITIES]


def _is_worth_noting(name: str) -> bool:
    return 1 < len(name) <= NAME_LENGTH and name.lower() not in _NEVER


def _glossary_terms(text: str, glossary: Glossary) -> Iterator[str]:
    folded = fold(text) if glossary else ""
    for term, aliases in glossary.items():
        if any(_holds_word(folded, fold(word)) for word in (term, *aliases)):
            yield term


def _holds_word(text: str, word: str) -> bool:
    """Only Latin letters and digits need a boundary: Chinese and Japanese have none between words."""
    if not word or word not in text:
        return False
    before = r"(?<![a-z0-9])" if word[0].isascii() else ""
    after = r"(?![a-z0-9])" if word[-1].isascii() else ""
    return bool(re.search(before + re.escape(word) + after, text))


def _sql_names(text: str) -> Iterator[str]:
    for statement in _STATEMENT.findall(text):
        yield from (named or compared for named, compared in _IN_SQL.findall(_SQL_STRING.sub(" ", statement)))


def _marked_names(text: str) -> Iterator[str]:
    yield from (name.removesuffix("()") for name in _QUOTED.findall(text) if any(map(str.isalpha, name)))
    yield from _NAMED.findall(text)
    if _ABOUT_DATA.search(text):
        yield from _NAMED_IN_ENGLISH.findall(text)


def _code_names(text: str) -> Iterator[str]:
    for name, called in _TOKEN.findall(_SHOUTING.sub(" ", text)):
        if called or _IDENTIFIER.search(name) or _ACRONYM.fullmatch(name):
            yield name
