"""Reads what a query asks for: its keywords, the people it names and the days it means."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import regex

from memory.index import days
from memory.index.entries import Trait, facet
from memory.language.cues import CUES
from memory.language.detection import UNSPACED_RUN
from memory.language.folding import fold
from memory.language.terms import STOP_WORDS, is_identifier, keywords, split_words, terms
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.segment import Mask

Glossary = Mapping[str, Sequence[str]]

# A speaker's name says who spoke, and little of what was said: people greet each other by name.
_NAME_WEIGHT = 0.1
_DATE_WEIGHT = 0.3
_ALIAS_WEIGHT = 0.9
_IDENTIFIER_WEIGHT = 2.0
_YEAR = 365.25
_HIRAGANA, _KATAKANA = regex.compile(r"\p{Hiragana}"), regex.compile(r"[\p{Katakana}ー]")


@dataclass(frozen=True)
class Query:
    text: str  # With any aliases added.
    weights: dict[str, float]  # By term.
    aliases: frozenset[str]  # The terms that only the glossary brought in.
    names: tuple[str, ...]
    by_named: Mask | None  # The passages of the people that it is about.
    certainty: float  # That it asks for their words: "I" says less than a name.
    period: days.Period | None
    asks_when: bool
    addresses_assistant: bool
    is_terse: bool  # Keywords, not a sentence.
    utc_offset: int


def read_query(query: str, corpus: Corpus, *, now: datetime, glossary: Glossary | None = None) -> Query:
    folded = fold(query)
    weights = {term: _weight(term) for term in keywords(query) or terms(query)}
    period = _likeliest_year(days.asked_period(query, now=now), corpus)
    names = _named_speakers(query, corpus)
    for words, weight in ((period.text if period else "", _DATE_WEIGHT), (" ".join(names), _NAME_WEIGHT)):
        weights.update({term: weight * _weight(term) for term in terms(words) if term in weights})
    aliases = _aliases(folded, glossary or {})
    added = frozenset(keywords(" ".join(aliases))) - weights.keys()
    weights.update({term: _ALIAS_WEIGHT * _weight(term) for term in sorted(added)})
    by_named, certainty = _speakers(folded, names, corpus)
    offset = now.utcoffset()
    return Query(
        text=f"{query} ({', '.join(aliases)})" if aliases else query,
        weights=weights,
        aliases=added,
        names=names,
        by_named=by_named,
        certainty=certainty,
        period=period,
        asks_when=bool(CUES["asks_when"].search(folded)),
        addresses_assistant=bool(CUES["second_person"].search(folded)),
        is_terse=_is_terse(folded),
        utc_offset=int(offset.total_seconds()) if offset else 0,
    )


def _weight(term: str) -> float:
    """A word counts about the same in every script, though one without spaces gives a term for each letter and pair."""
    if not UNSPACED_RUN.match(term):
        return _IDENTIFIER_WEIGHT if is_identifier(term) else 1.0
    # Hiragana mostly spell grammar, and katakana take more letters to a word than kanji do.
    weights = [0.1 if _HIRAGANA.match(letter) else 0.2 if _KATAKANA.match(letter) else 0.35 for letter in term]
    return statistics.geometric_mean(weights)


def _is_terse(folded: str) -> bool:
    words = split_words(folded)
    is_short = len(words) <= 4 and all(len(run) <= 6 for run in UNSPACED_RUN.findall(folded))
    return is_short and STOP_WORDS.isdisjoint(words) and not CUES["question"].search(folded)


def _likeliest_year(period: days.Period | None, corpus: Corpus) -> days.Period | None:
    """In an archive that ended long ago, "in June" means its own last June."""
    if period is None or not period.yearly or not corpus.count:
        return period
    latest = int(corpus.layout.at.max(where=corpus.layout.alive, initial=0)) // days.DAY + days.EPOCH_ORDINAL
    shift = round(max(math.ceil((period.first - latest) / _YEAR), 0) * _YEAR)
    return replace(period, first=period.first - shift, last=period.last - shift)


def _named_speakers(query: str, corpus: Corpus) -> tuple[str, ...]:
    candidates = []
    for place, word in enumerate(split_words(query)):
        if UNSPACED_RUN.match(word):
            candidates += [word[start : start + size] for size in (2, 3, 4) for start in range(len(word) - size + 1)]
        elif word.lower() not in STOP_WORDS or (place and len(word) > 1 and word.istitle()):  # Will, May
            candidates.append(word)
    names = list(dict.fromkeys(map(fold, candidates)))
    found = corpus.postings([facet("name", name) for name in names]).terms
    return tuple(names[number] for number in np.flatnonzero(np.bincount(found)))


def _speakers(folded: str, names: tuple[str, ...], corpus: Corpus) -> tuple[Mask | None, float]:
    if names:
        return corpus.holding_any([facet("name", name) for name in names]), 1.0
    if CUES["second_person"].search(folded):
        return None, 0.0
    if CUES["about_self"].search(folded):
        return corpus.with_trait(Trait.OWN), 0.6
    return None, 0.0


def _aliases(folded: str, glossary: Glossary) -> list[str]:
    """Returns the other names of each glossary entry that the query uses."""
    found: list[str] = []
    for term, aliases in glossary.items():
        used = [name for name in (term, *aliases) if _uses(folded, fold(name))]
        if used:
            found += [name for name in (term, *aliases) if name not in used]
    return list(dict.fromkeys(found))


def _uses(folded: str, name: str) -> bool:
    if not name.strip() or name not in folded:
        return False
    start, end = (r"(?<![a-z0-9_])" if name[0].isascii() else ""), (r"s?(?![a-z0-9_])" if name[-1].isascii() else "")
    return bool(regex.search(start + regex.escape(name) + end, folded))
