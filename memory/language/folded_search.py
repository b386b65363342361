"""Finds rows by words in their columns, which PostgreSQL folds the way that `folding.fold` does."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Func, QuerySet, TextField, Value
from django.db.models.functions import Replace

from memory.language.folding import fold, fold_case

# `fold` drops these after a letter of an alphabet, and nothing else uses them.
_ACCENTS = "\u0300-\u036f\u0483-\u0487\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2f"
_CODE_POINTS = (range(0x1F000), range(0xE0000, 0xE01F0))  # No other has a case, or is dropped.


def containing(rows: QuerySet[Any], query: str, texts: Sequence[Any]) -> QuerySet[Any]:
    """Keeps the rows that have each word of the query somewhere in `texts`, which are column names or expressions."""
    plain = re.sub(_dropped(), "", unicodedata.normalize("NFKD", fold(query)))
    if not (words := unicodedata.normalize("NFC", plain).split()):
        return rows
    patterns = [f"%{connection.ops.prep_for_like_query(word)}%" for word in words]
    text = _folded(_call("concat_ws", Value(" "), *texts), letters=set("".join(words)))
    template = "(%(expressions)s))"
    return rows.filter(
        Func(text, Value(patterns), arg_joiner=" LIKE ALL(", template=template, output_field=BooleanField())
    )


def _folded(text: Func, *, letters: set[str]) -> Func:
    """`lower` depends on the database's locale, so case is mapped here, as far as it can give one of `letters`."""
    text = _call("regexp_replace", _normalized(text, "NFKD"), Value(_dropped()), Value(""), Value("g"))
    text = _call("replace", _normalized(text, "NFC"), Value("\u0671"), Value("\u0627"))
    cases = {letter: folded for letter, folded in _cases().items() if letters.intersection(folded)}
    single = {letter: folded for letter, folded in cases.items() if len(folded) == 1}
    for letter in sorted(cases.keys() - single.keys()):
        text = Replace(text, Value(letter), Value(cases[letter]), output_field=TextField())
    return _call("translate", text, Value("".join(single)), Value("".join(single.values())))


def _call(function: str, *arguments: Any) -> Func:
    return Func(*arguments, function=function, output_field=TextField())


def _normalized(text: Func, form: str) -> Func:
    return Func(text, template=f"normalize(%(expressions)s, {form})", output_field=TextField())


@cache
def _dropped() -> str:
    marks = (chr(point) for points in _CODE_POINTS for point in points)
    dropped = (mark for mark in marks if unicodedata.category(mark) in ("Mn", "Cf", "Lm") and not fold(mark))
    return f"[{_ACCENTS}{''.join(dropped)}]"


@cache
def _cases() -> dict[str, str]:
    cased = (letter for letter in map(chr, _CODE_POINTS[0]) if fold_case(letter) != letter)
    return {letter: fold_case(letter) for letter in cased if unicodedata.is_normalized("NFKD", letter)}
