"""Patterns find the names that a round is about: tables, columns, metrics, code, tickets and glossary terms."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import chain

from memory.conversations import sql
from memory.conversations.arguments import argument_text
from memory.conversations.data_names import names_in_prose
from memory.conversations.messages import NewMessage
from memory.core.validators import NAME_LENGTH
from memory.language.folding import fold

Glossary = Mapping[str, Sequence[str]]

MOST_ENTITIES = 40
LONGEST_IDENTIFIER = 42
# This runs on the write path, so a long round is read only this far.
CHARACTERS_READ = 20_000

_WORDS = tomllib.loads(files("memory.conversations").joinpath("entities.toml").read_text("utf-8"))
_NEVER = sql.KEYWORDS | sql.BUILTINS | frozenset(_WORDS["plain_words"].split())

_NAME = r"(?<![\w.])[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+"
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++(?:://|@)[!-~]+|\\[nrt]", re.ASCII)
_TOKEN = re.compile(rf"({_NAME})(\(\))?", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z]{2}[A-Z][a-z]|[A-Za-z]\w\.[a-z_]\w")
_ACRONYM = re.compile(r"[A-Z][A-Z0-9]{1,5}[A-Z]")
_SHOUTING = re.compile(r"\b[A-Z]++(?: [A-Z]++\b)+", re.ASCII)
_QUOTED = re.compile(r"(?<!`)`([^`\s]{2,80})`(?!`)")
# A code is known by its shape: TCK-4821, E4012, 0x80070057, 1Z999AA1012, 112-4455667-1234567, #4821, ERR_TIMED_OUT.
_CODE = re.compile(
    r"(?<![\w#./-])(?:(?=(?:[A-Z_-]*+\d){3})[A-Z][A-Z\d]*+(?:[-_][A-Z\d]++)*+|0x[\dA-Fa-f]{4,}+"
    r"|(?=\d++[A-Z]++\d)[A-Z\d]{8,}+|\d{3,}+-\d{5,}+(?:-\d++)*+|#\d{3,}+|E(?:RR|RROR)?(?:_[A-Z\d]++)++)(?!\w)",
    re.ASCII,
)
# Any other needs a word before it that says what it is.
_LABELLED = re.compile(
    rf"(?:(?<![a-z])(?:{_WORDS['code_labels']['en']})(?![a-z])|{_WORDS['code_labels']['zh']}|{_WORDS['code_labels']['ja']})"
    rf"(?:[ :：#「`*.]|{_WORDS['code_labels']['links']}){{0,6}}"
    r"(?P<code>(?=[a-z_-]{0,12}\d)(?!\d{4}-\d\d-\d\d|\d++(?:st|nd|rd|th|[ap]m)\b)[a-z\d][\w-]{1,40}[a-z\d])"
    r"(?![\w%]|[.,:]\d|[年月日円元个個件])",
    re.ASCII | re.IGNORECASE,
)


def round_entities(messages: Iterable[NewMessage], glossary: Glossary) -> list[str]:
    """System text and tool output are left out: they name much that the round is not about."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    texts = [text for said in spoken for text in (said.content, *map(argument_text, said.tool_calls))]
    share = CHARACTERS_READ // max(len(texts), 1)
    return find_entities("\n\n".join(_closed(text[:share]) for text in texts), glossary)


def find_entities(text: str, glossary: Glossary) -> list[str]:
    """Glossary terms come first, and an alias gives its term. Each name comes once, as it was first written."""
    text = text[:CHARACTERS_READ]
    names = filter(_is_worth_noting, chain(find_identifiers(text), _names(text)))
    found: dict[str, str] = {}
    for name in chain(_glossary_terms(text, glossary), names):
        found.setdefault(name.casefold(), name)
    return list(found.values())[:MOST_ENTITIES]


def find_identifiers(text: str) -> list[str]:
    """Finds tickets, order numbers, error codes and the like, each once and in the order of the text."""
    prose = _ADDRESS.sub(lambda address: " " * len(address[0]), text[:CHARACTERS_READ])
    spans = {found.end("code"): found.start("code") for found in _LABELLED.finditer(prose)}
    spans |= {found.end(): found.start() for found in _CODE.finditer(prose)}
    codes = (prose[start:end] for end, start in sorted(spans.items()))
    return list(dict.fromkeys(code for code in codes if len(code) <= LONGEST_IDENTIFIER))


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


def _closed(text: str) -> str:
    """A code block that was left open, or cut short, must not take in the next message."""
    return f"{text}\n```" if text.count("```") % 2 else text


def _names(text: str) -> Iterator[str]:
    between, place = [], 0
    for statement in sql.find_statements(text):
        yield from sql.table_and_column_names(statement)
        between.append(text[place : statement.start])
        place = statement.end
    prose = _ADDRESS.sub(" ", "\n".join([*between, text[place:]]))
    yield from (name.removesuffix("()") for name in _QUOTED.findall(prose) if any(map(str.isalpha, name)))
    yield from names_in_prose(prose, beside_sql=bool(between))
    yield from _code_names(prose)


def _code_names(text: str) -> Iterator[str]:
    for name, called in _TOKEN.findall(_SHOUTING.sub(" ", text)):
        if called or _IDENTIFIER.search(name) or _ACRONYM.fullmatch(name):
            yield name
