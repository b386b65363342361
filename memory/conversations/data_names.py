"""Finds the tables, columns and metrics that prose names, as in "the orders table", 订单表 and 解約率."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files

import regex

from memory.language.detection import KANA

LONGEST_CHINESE_NAME = 10

_WORDS = tomllib.loads(files("memory.conversations").joinpath("data_names.toml").read_text("utf-8"))


def _any_of(items: str) -> str:
    return f"(?:{'|'.join(sorted(items.split(), key=len, reverse=True))})"


_ENGLISH = {name: _any_of(items) for name, items in _WORDS["english"].items()}
_UNSPACED = {name: _any_of(items) for name, items in _WORDS["unspaced"].items()}
_ABOUT_DATA = regex.compile(_any_of(_WORDS["data_cues"]), regex.ASCII | regex.IGNORECASE)

_LATIN = r"[A-Za-z_][A-Za-z0-9_.]{0,80}+"
_QUOTED = r"[\"“「『【`][^\"“”「」『』【】`\n]{2,40}[\"”」』】`]"
_QUOTES = '"“”「」『』【】`'
_ENGLISH_NAME = regex.compile(rf"{_QUOTED}|{_LATIN}")
_NAMED_IN_ENGLISH = regex.compile(
    rf"\bthe (?:({_LATIN}|{_QUOTED}) {_ENGLISH['nouns']}"
    rf"|((?:(?:{_LATIN}|{_QUOTED}),? ){{1,6}}?and (?:{_LATIN}|{_QUOTED})) {_ENGLISH['nouns']}s)\b",
    regex.IGNORECASE,
)
_ENGLISH_METRIC = regex.compile(rf"\b{_ENGLISH['metrics']}", regex.IGNORECASE)

_NOUN = regex.compile(
    rf"(?!{_UNSPACED['other_word_starts']})"
    rf"(?:(?P<table>{_UNSPACED['table_nouns']})|(?P<column>{_UNSPACED['column_nouns']})|{_UNSPACED['weak_nouns']})"
    rf"(?<!{_UNSPACED['other_word_ends']})"
)
# These match backwards from a noun.
_MARKED_NAME = regex.compile(rf"(?r)({_QUOTED}|(?<![A-Za-z0-9_.])[A-Za-z_][A-Za-z0-9_.]{{0,80}}) ?")
_UNSPACED_NAME = regex.compile(rf"(?r)(?:{_UNSPACED['words_with_kana']}|[\p{{Han}}\p{{Katakana}}ー]){{1,24}}(?:ID)?")
_DATA_WORD = regex.compile(rf"(?r){_UNSPACED['data_words']}")

_BOUNDARY = regex.compile(rf"{_UNSPACED['whole_words']}(*SKIP)(*FAIL)|{_UNSPACED['boundaries']}(?<!使用(?=户))")
_METRIC = regex.compile(_UNSPACED["metrics"])
_RATE = regex.compile(
    rf"(?r)[\p{{Katakana}}ー]{{2,20}}率|(?<![不优優])良率|{_UNSPACED['rate_prefixes']}?\p{{Han}}{{2}}率"
)
_NOT_A_RATE = regex.compile(_UNSPACED["not_rates"])


def names_in_prose(text: str, *, beside_sql: bool) -> Iterator[str]:
    metrics = _ENGLISH_METRIC.findall(text) + ([] if text.isascii() else [*_METRIC.findall(text), *_rates(text)])
    is_about_data = beside_sql or bool(metrics or _ABOUT_DATA.search(text))
    if is_about_data:
        for one, several in _NAMED_IN_ENGLISH.findall(text):
            yield from (name.strip(_QUOTES) for name in _ENGLISH_NAME.findall(one or several) if name != "and")
    if not text.isascii():
        yield from filter(None, (_name_before(noun, is_about_data) for noun in _NOUN.finditer(text)))
    yield from metrics


def _name_before(noun: regex.Match[str], is_about_data: bool) -> str:
    text, end = noun.string, noun.start()
    written = _UNSPACED_NAME.match(text, 0, end) if noun["table"] or noun["column"] else None
    if not written:
        marked = _MARKED_NAME.match(text, 0, end)
        return marked[1].strip(_QUOTES) if marked else ""
    # In Japanese, the kana around a name already bound it.
    is_japanese = KANA.search(text, max(0, written.start() - 1), noun.end() + 1)
    name = written[0] if is_japanese else _BOUNDARY.split(written[0])[-1]
    if len(name) < 2 or (not is_japanese and len(name) > LONGEST_CHINESE_NAME):
        return ""
    if noun["column"]:
        return name if is_about_data else ""
    return name + noun[0] if is_about_data or _DATA_WORD.match(name) else ""


def _rates(text: str) -> Iterator[str]:
    for sign in regex.finditer("率", text):
        rate = _RATE.match(text, 0, sign.end())
        is_other_word = _NOT_A_RATE.search(text, max(0, sign.start() - 2), sign.end() + 1)
        if rate and not is_other_word and "的" not in rate[0]:
            yield rate[0]
