"""Compiles a language's data file into rules. docs/dates.md describes the format."""

import itertools
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# With re.ASCII a Han character ends a word, so "by Friday吧" has its boundary.
FLAGS = re.ASCII | re.IGNORECASE
KANA = re.compile("[ぁ-ゖァ-ヺ]")
HAN = re.compile("[一-鿿]")


@dataclass(frozen=True)
class Rule:
    # Cheap searches that must all succeed before the pattern is worth trying.
    needs: tuple[re.Pattern[str], ...]
    pattern: re.Pattern[str]
    constants: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Language:
    rules: tuple[Rule, ...]
    words: Mapping[str, Mapping[str, re.Pattern[str]]]
    cues: Mapping[str, re.Pattern[str]]
    numerals: Mapping[str, float]
    folding: Mapping[int, int]
    verb_follows_date: bool

    def meaning(self, table: str, text: str, span: tuple[int, int]) -> str | None:
        """Looks the word at `span` up in a table. It is matched in place, as entries may look around."""
        for value, words in self.words.get(table, {}).items():
            if words.fullmatch(text, *span) or ((found := words.match(text, span[0])) and found.span() == span):
                return value
        return None


@cache
def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def rules_for(text: str, layer: str = "") -> list[Language]:
    """Picks the rules to try. English is always tried, because its dates turn up inside the other languages."""
    if not HAN.search(text) and not KANA.search(text):
        return [load("en", layer)]
    japanese = len(KANA.findall(text)) + len(re.findall(read_data("ja")["telltale"], text))
    chinese = len(re.findall(read_data("zh")["telltale"], text))
    return [load("ja" if japanese > chinese else "zh", layer), load("en", layer)]


@cache
def load(code: str, layer: str = "") -> Language:
    """A `layer` is a file with rules of its own for each language, which may use the language's words and cues."""
    data = read_data(code)
    shared = read_data(data["extends"]) if "extends" in data else {}
    if layer:
        own = read_data(layer)[code]
        data = data | {name: data[name] | own[name] for name in ("words", "fragments", "gates", "cues")}
        data, shared = data | {"rules": own["rules"]}, shared | {"rules": []}
    words = shared.get("words", {}) | data["words"]
    pieces = {name: "|".join(table.values()) for name, table in words.items()}
    pieces |= shared.get("fragments", {}) | data["fragments"]

    def compiled(source: str) -> re.Pattern[str]:
        return re.compile(_expand(source, pieces), FLAGS)

    gates = {name: re.compile(_expand(source, pieces), re.ASCII) for name, source in data["gates"].items()}
    return Language(
        rules=tuple(
            Rule(tuple(gates[name] for name in rule["needs"].split()), compiled(rule["match"]), rule.get("set", {}))
            for rule in data["rules"] + shared.get("rules", [])
        ),
        words={name: {value: compiled(word) for value, word in table.items()} for name, table in words.items()},
        cues={name: compiled(source) for name, source in (shared.get("cues", {}) | data["cues"]).items()},
        numerals=shared.get("numerals") or data["numerals"],
        folding=str.maketrans(*data.get("folding", ["", ""])),
        verb_follows_date=data["verb_follows_date"],
    )


def _expand(source: str, pieces: Mapping[str, str]) -> str:
    """`{name}` inserts a piece; `<field>` and `<field:name>` capture one, in a group named field__name__serial."""
    serials = itertools.count()

    def insert(found: re.Match[str]) -> str:
        if found["plain"]:
            return f"(?:{pieces[found['plain']]})"
        name = found["piece"] or found["field"]
        return f"(?P<{found['field']}__{name}__{next(serials)}>{pieces[name]})"

    placeholder = re.compile(r"\{(?P<plain>[a-z_]+)\}|(?<!\?P)<(?P<field>[a-z_]+)(?::(?P<piece>[a-z_]+))?>")
    while placeholder.search(source):
        source = placeholder.sub(insert, source)
    return source.replace("\n", "")
