"""Finds the SQL statements in a message, and tells which clause each of their tokens is in.

Only sqlparse's lexer is used. Its parser can't tell where a statement gives way to prose, and isn't linear.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

import regex
from sqlparse import lexer
from sqlparse import tokens as lexed

# Each try copies the rest of the text, so their number is bounded.
MOST_STATEMENTS = 24

_WORDS = tomllib.loads(files("memory.conversations").joinpath("sql.toml").read_text("utf-8"))
KEYWORDS = frozenset(_WORDS["keywords"].split())
BUILTINS = frozenset(_WORDS["builtins"].split())
TABLE_CLAUSES = frozenset({"from", "join", "into", "update", "table", "view"})
FILTER_CLAUSES = frozenset({"where", "having", "qualify", "on"})
_OTHER_CLAUSES = {"select", "with", "group by", "order by", "limit", "set", "values", "using", "union", "union all"}
_CLAUSES = TABLE_CLAUSES | FILTER_CLAUSES | _OTHER_CLAUSES

_NAME = r"""(?:[\w.$-]|"[^"\n]{1,80}"|`[^`\n]{1,80}`|\[[^\]\n]{1,80}\]){1,120}+"""
_OPENING = (
    rf"SELECT(?=\s)|WITH\s++(?:RECURSIVE\s++)?{_NAME}\s*+(?:\([^()]{{1,200}}\)\s*+)?AS\s*+(?:MATERIALIZED\s*+)?\("
    rf"|(?:INSERT|MERGE)\s++(?:INTO|OVERWRITE)\s|UPDATE\s++{_NAME}\s++(?:\w++\s++){{0,2}}SET\s|DELETE\s++FROM\s"
    r"|(?:CREATE(?: OR REPLACE)?(?: TEMP\w*+| MATERIALIZED)?|ALTER|DROP|TRUNCATE) (?:TABLE|VIEW)\s"
)
# A clause alone needs more than capitals to show that it is SQL: "FROM home" may be only emphasis.
_FRAGMENT = (
    rf"(?:FROM|JOIN) (?=[\"`\[]|\w{{1,80}}[._]\w|[^\x00-\x7f](?!\w{{0,20}} TO\b)"
    rf"|{_NAME}(?: \w++)?\s++(?:WHERE|(?:LEFT |INNER )?JOIN|GROUP BY|ON {_NAME} ?=))"
    rf"|WHERE (?={_NAME} ?(?:[=<>]|!=|(?:BETWEEN|LIKE) |IN ?\())"
)
# In small letters, "select one from the list" is English unless it starts a line, a quotation or code.
_START = re.compile(
    rf"(?<![A-Za-z0-9_])(?:{_OPENING}|{_FRAGMENT})"
    rf"|(?:^[ \t]*+|(?<=[`\"'])|(?<=: )|(?<=[^\x00-\x7f]) ?)(?P<small>(?=[a-zSW])(?i:{_OPENING}))",
    re.MULTILINE,
)
_ENGLISH = re.compile(
    r"\b(?:(?:from|into|table) (?:the|an?(?= [a-z]{3})|my|y?our|th[eo]se|this|home|t?here)"
    r"|select (?:one|some|\w+ever))\b",
    re.IGNORECASE,
)
_SYNTAX = re.compile(r"[*=<>(_]|\w\.\w|\b(?:where|group by|order by|limit)\b")
_GOES_ON = re.compile(r"\s*+[A-Za-z=<>!,.();]")
_PROSE_AFTER_NAME = regex.compile(
    r"(?<=[表A-Za-z])(?:[里裡中的是吗和这]|\p{Hiragana}).*|(?<=\P{Hiragana})(?:から|を).*|[はでのにがと]$"
)
_DIGIT_IN_NAME = re.compile(r"(?<=[\s,(.])\d(?=\d{0,3}[\u4e00-\u9fff])")
_MARKDOWN = frozenset({"-", "*", "|", "#", "##", "###", ">"})


@dataclass(frozen=True)
class Token:
    text: str
    kind: Literal["keyword", "name", "value", "mark"]
    start: int
    gap: str  # What stands before it: nothing, a space or a line break. A comment counts as a space.
    clause: str = ""
    nested: bool = False  # It is inside brackets that hold no query, such as a function's.

    @property
    def word(self) -> str:
        return " ".join(self.text.lower().split())

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_operand(self) -> bool:
        return self.kind in ("name", "value") or self.text == ")"

    @property
    def opens_clause(self) -> bool:
        return self.kind == "keyword" and not self.nested and _clause_of(self) == self.clause


@dataclass(frozen=True)
class Statement:
    tokens: tuple[Token, ...]

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end


def find_statements(text: str) -> Iterator[Statement]:
    place = 0
    for _try in range(MOST_STATEMENTS):
        if not (opening := _START.search(text, place)):
            return
        start = opening.start("small") if opening["small"] else opening.start()
        source = _enclosed(text, start)
        is_fenced = any(text.count(fence, 0, start) % 2 for fence in ("```", "~~~"))
        is_code = is_fenced and starts_line(text, start)
        tokens = _read(source, start, is_code=is_code)
        place = max(opening.end(), tokens[-1].end if tokens else 0)
        if len(tokens) > 1 and _is_sql(tokens, source, is_code=is_code):
            yield Statement(tuple(tokens))


def starts_line(text: str, place: int) -> bool:
    return not text[text.rfind("\n", 0, place) + 1 : place].strip()


def table_and_column_names(statement: Statement) -> list[str]:
    """Tables come first. Names lose their quotes, and a column loses the table or alias before it."""
    tables, columns, aliases = [], [], set()
    tokens = statement.tokens
    for first, last in _dotted_names(tokens):
        token, before = tokens[first], tokens[first - 1]
        parts = [part.text.strip('"`[]') for part in tokens[first : last + 1 : 2]]
        following = tokens[last + 1].text if last + 1 < len(tokens) else ""
        if token.clause in TABLE_CLAUSES and not token.nested:
            if before.is_operand or before.word == "as":
                aliases.add(parts[0])
            elif following != "(" or token.clause not in ("from", "join"):
                tables.append(".".join(parts))
            elif token.word == "ref" and before.text == "{":
                # dbt writes a table as {{ ref('orders') }}.
                tables += [value.text.strip("'\"") for value in tokens[last + 2 : last + 3]]
        elif following not in ("(", ".") and before.text not in ("::", "{"):
            columns.append(parts[-1])
    names = [*tables, *(column for column in columns if column not in aliases)]
    return [name for name in names if name.lower() not in BUILTINS]


def _dotted_names(tokens: tuple[Token, ...]) -> Iterator[tuple[int, int]]:
    """Yields the places of the first and last part of each name, such as `sales.orders`."""
    last = 0
    for first, token in enumerate(tokens):
        if first > last and token.kind == "name":
            last = first
            while last + 2 < len(tokens) and tokens[last + 1].text == "." and tokens[last + 2].kind == "name":
                last += 2
            yield first, last


def _enclosed(text: str, start: int) -> str:
    """Returns the text from `start` up to the fence or quotation mark that closes it."""
    before = text[start - 1 : start]
    for closing in ("```", "~~~", '"""', *([before] if before in ("`", '"') else [])):
        if (end := text.find(closing, start)) >= 0:
            text = text[:end]
    return text[start:]


def _is_sql(tokens: list[Token], source: str, *, is_code: bool) -> bool:
    first, written = tokens[0], source[: tokens[-1].end - tokens[0].start]
    if first.word in ("select", "with") and not any(token.clause == "from" for token in tokens):
        return is_code and first.text.isupper()
    if is_code:
        return True
    has_syntax = bool(_SYNTAX.search(written))
    if not has_syntax and _ENGLISH.search(source, 0, len(written) + 12):
        return False
    return first.text.isupper() or has_syntax or (first.text.islower() and first.word == "select")


def _read(source: str, offset: int, *, is_code: bool) -> list[Token]:
    tokens: list[Token] = []
    clause, nested = "", False
    outside: list[tuple[str, bool]] = []  # The clause and nesting around each open bracket.
    for token in _lex(source, offset):
        if token.text == ";" or (token.text == ")" and not outside):
            break
        if tokens and not is_code and _is_prose(token, tokens, in_brackets=bool(outside)):
            if token.kind == "name" and token.gap == " " and _ends_in_alias(tokens):
                tokens.pop()
            break
        if token.text == ")":
            clause, nested = outside.pop()
        elif token.kind == "keyword" and token.word in ("select", "with") and tokens and tokens[-1].text == "(":
            nested = False
        if token.kind == "keyword" and not nested and not (tokens and tokens[-1].word == "distinct"):
            clause = _clause_of(token) or clause
        text = token.text if is_code else _without_prose(token.text, source, token.end - offset)
        tokens.append(Token(text, token.kind, token.start, token.gap, clause, nested))
        if text != token.text:
            break
        if token.text == "(":
            outside.append((clause, nested))
            nested = True
    return tokens[:-1] if tokens and tokens[-1].text in (".", ":", ",") else tokens


def _without_prose(word: str, source: str, end: int) -> str:
    """Chinese and Japanese prose can follow a name with no space between, as in "FROM 订单表里有多少"."""
    if word.isascii() or not word[0].isalpha() or _GOES_ON.match(source, end):
        return word
    prose = _PROSE_AFTER_NAME.search(word, 1)
    return word[: prose.start()] if prose else word


def _lex(source: str, offset: int) -> Iterator[Token]:
    gap, previous, place = "", "", offset
    # The lexer would cut the number off a name such as 30日留存.
    for category, lexeme in lexer.tokenize(_DIGIT_IN_NAME.sub("_", source)):  # type: ignore[no-untyped-call]
        text = source[place - offset : place - offset + len(lexeme)]
        if category in lexed.Whitespace or category in lexed.Comment:
            gap = "\n" if "\n" in gap + text else " "
        else:
            yield Token(text, _kind(lexeme, follows_dot=previous == "." and not gap), place, gap)
            gap, previous = "", text
        place += len(text)


def _kind(text: str, *, follows_dot: bool) -> Literal["keyword", "name", "value", "mark"]:
    if text[0].isalpha() or text[0] == "_":
        return "keyword" if text.split()[0].lower() in KEYWORDS and not follows_dot else "name"
    if len(text) > 2 and text[0] in '"`[':
        return "name"
    return "value" if (len(text) > 1 and text[0] == "'") or any(map(str.isalnum, text)) else "mark"


def _clause_of(keyword: Token) -> str:
    word = "join" if keyword.word.endswith("join") else keyword.word
    return word if word in _CLAUSES else ""


def _is_prose(token: Token, earlier: list[Token], *, in_brackets: bool) -> bool:
    """Tells whether a statement outside a code block can't go on with this token."""
    last = earlier[-1]
    if token.kind == "mark" and not token.text.isascii():
        return True
    if in_brackets:
        return False
    if last.text in (".", ":") and token.gap:
        return True
    if not (last.is_operand or last.word in ("desc", "asc", "end")):
        return False
    if token.kind == "keyword":
        starts_sentence = token.gap == "\n" and token.text.istitle() and not earlier[0].text.istitle()
        return starts_sentence or (last.clause == "from" and token.word in ("and", "or", "in", "is", "if", "then"))
    if token.kind == "mark":
        return token.text in ("?", "!", "'", '"', "`") or (token.gap == "\n" and token.text in _MARKDOWN)
    if not token.gap:
        return not token.text.isascii() and token.kind == "name" and not last.text.isdigit()
    if token.gap == " " and (token.word in BUILTINS or last.word in BUILTINS):
        return False
    may_be_alias = last.clause in TABLE_CLAUSES or last.clause == "select"
    return token.gap == "\n" or not may_be_alias or _ends_in_alias(earlier)


def _ends_in_alias(tokens: list[Token]) -> bool:
    return len(tokens) > 2 and tokens[-1].kind == "name" and tokens[-2].kind == "name"
