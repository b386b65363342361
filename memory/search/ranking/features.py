"""Describes each candidate to the ranker. Every feature is near the range 0 to 1, whatever the space or the model."""

import numpy as np

from memory.ai.encoders.base import Floats
from memory.index.days import DAY, EPOCH_ORDINAL
from memory.index.entries import Trait
from memory.language.terms import is_code, terms
from memory.search.ranking import similarity
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.meaning import Meaning
from memory.search.ranking.network import Features
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows
from memory.search.ranking.window import NEIGHBOURS, TOPIC_TURNS, Window, lately

# An unrelated passage may well hold this share of a query's words, or any one of them.
_BY_CHANCE = 0.2


def describe(query: Query, corpus: Corpus, matches: Matches, meaning: Meaning | None, rows: Rows) -> Features:
    window = Window(corpus, rows)
    features = (
        _keywords(window, matches, is_terse=query.is_terse)
        | _form(window, query)
        | _speaker(window, query)
        | _time(window, query)
    )
    if meaning:
        features |= similarity.describe(window, meaning, matches, features["keywords.share_of_query"])
    # A fact about the whole query is the same for every candidate. It tells the network which other features to trust.
    return {name: np.full(len(rows), values, np.float32) for name, values in features.items()}


def _keywords(window: Window, matches: Matches, *, is_terse: bool) -> Features:
    corpus, rows = window.corpus, window.rows
    # A filter may have left out the neighbour that matches best.
    top = max(float(matches.scores[window.distinct].max()), 1e-6)
    own, around = window.spread(matches.scores[window.distinct] / top)
    held = matches.held(corpus, window.distinct)[window.slots]
    findable = matches.importance / max(min(float(matches.importance @ (matches.holders > 0)), matches.asked), 1e-6)

    def coverage(held: Mask | Floats) -> Floats:
        return np.minimum(held @ findable, 1)

    sittings, of_row = np.unique(rows + corpus.layout.to_sitting[rows], return_inverse=True)
    slots = corpus.slots(sittings)[matches.rows + corpus.layout.to_sitting[matches.rows]]
    in_sitting = matches.table(slots, len(sittings))
    sitting_score = coverage(in_sitting / (in_sitting + 1))
    with_previous = coverage(held[0] | held[1])
    in_window = coverage(held.max(axis=0))
    share = np.minimum(held[0] @ matches.importance / matches.asked, 1)
    share_with_previous = np.minimum((held[0] | held[1]) @ matches.importance / matches.asked, 1)
    # A rare code, or all of a terse query, names its passage, however close the others come in meaning.
    naming = np.array([is_code(name) for name in matches.names], np.bool_) | ((share > 0.999) & is_terse)[:, None]
    sources = rows + corpus.layout.to_source[rows]
    lead = np.maximum(own - own[sources != sources[own.argmax()]].max(initial=0), 0)
    by_chance = (held[0] * matches.importance / matches.asked).max(axis=1, initial=_BY_CHANCE)
    return {
        # Not for a turn: the one that repeats the query's words is often the question, and its answer follows.
        "keywords.unrivalled": lead * np.maximum(share - by_chance, 0) * window.alone,
        "keywords.named": (held[0] * naming / np.sqrt(np.maximum(matches.holders, 1))).max(axis=1, initial=0),
        "keywords.score": own,
        "keywords.coverage": coverage(held[0]),
        "keywords.looked_up": coverage(held[0]) * is_terse,
        "keywords.score_alone": own * window.alone,
        "keywords.share_of_query": share,
        "keywords.best_share": share_with_previous.max(),
        "keywords.known_share": np.minimum(matches.importance @ (matches.holders > 0) / matches.asked, 1),
        "keywords.amount": np.log1p(held[0] @ (matches.importance / matches.rarest)) / 2,
        "keywords.terse": np.array(is_terse, np.float32),
        "context.share_with_previous": share_with_previous,
        **{f"context.keywords_{name}": values for name, values in zip(NEIGHBOURS, around, strict=True)},
        "context.keywords_question": around[0] * window.answers,
        "context.coverage_with_previous": with_previous,
        "context.coverage_leading_up": coverage(_leading_up(window, matches)),
        "context.coverage_window": in_window,
        "context.coverage_window_relative": in_window / max(in_window.max(), 1e-6),
        "context.coverage_sitting": coverage(in_sitting > 0)[of_row],
        "context.keywords_sitting": (sitting_score / max(sitting_score.max(), 1e-6))[of_row],
    }


def _leading_up(window: Window, matches: Matches) -> Floats:
    """Tells how lately each term was said before each candidate, since a topic lasts for some turns."""
    turns = window.corpus.turns_before(window.rows, TOPIC_TURNS)
    distinct, slots = np.unique(turns, return_inverse=True)
    return lately(matches.held(window.corpus, distinct)[slots.reshape(turns.shape)])


def _form(window: Window, query: Query) -> Features:
    """Tells whether a turn is the kind that states something. A passage that stands alone is taken to be."""
    layout, rows, turn = window.corpus.layout, window.rows, ~window.alone
    length = np.clip(np.log1p(layout.length[rows]) / np.log(40), 0, 1)
    return {
        "form.alone": window.alone,
        "form.length": np.where(turn, length, 0.9),
        "form.long": turn * np.clip(np.log1p(layout.length[rows] / 40) / np.log(6), 0, 1),
        "form.continues": layout.to_source[rows] != 0,
        "form.early": turn & (layout.to_previous[window.corpus.turns_before(rows, 3)[-1]] == 0),
        "form.specific": window.has(Trait.SPECIFIC),
        "form.question": turn & window.has(Trait.QUESTION),
        "form.ends_in_question": turn & window.has(Trait.ENDS_IN_QUESTION),
        "form.first_person": ~turn | window.has(Trait.FIRST_PERSON | Trait.ASSISTANT),
        "form.second_person": turn & window.has(Trait.SECOND_PERSON) & ~window.has(Trait.ASSISTANT),
        "form.answer": window.answers,
        "form.prompts_question": window.has(Trait.QUESTION, window.next) & (window.next != rows),
        "form.opens": turn & (layout.to_previous[window.previous] == 0),
        "form.tells_when": turn & window.has(Trait.TELLS_WHEN),
        "time.answers_when": window.has(Trait.TELLS_WHEN) & query.asks_when,
    }


def _speaker(window: Window, query: Query) -> Features:
    assistant = window.has(Trait.ASSISTANT).astype(np.float32)
    features: Features = {
        "speaker.named": np.array(bool(query.names), np.float32),
        "speaker.assistant": assistant,
        "speaker.assistant_asked": assistant * np.float32(query.addresses_assistant),
    }
    if query.by_named is None:
        return features | {"speaker.other": np.zeros(len(window.rows), np.float32)}
    named = query.by_named
    other = ~named[window.rows] & window.has(Trait.HAS_SPEAKER | Trait.ASSISTANT)
    if query.names:
        # Speaking of someone who isn't there is as good as their own words; speaking to them is not.
        mentions = window.corpus.holding_any(terms(" ".join(query.names)))[window.rows]
        other &= ~mentions | named[window.previous] | named[window.next]
    return features | {"speaker.other": other * np.float32(query.certainty)}


def _time(window: Window, query: Query) -> Features:
    layout, rows = window.corpus.layout, window.rows
    if query.period is None:
        return dict.fromkeys(
            ("time.said_then", "time.said_after", "time.said_near", "time.speaks_of"), np.zeros(len(rows), np.float32)
        )
    first, last = query.period.first, query.period.last
    day = (layout.at[rows] + query.utc_offset) // DAY + EPOCH_ORDINAL
    late, early = np.maximum(day - last, 0), np.maximum(first - day, 0)
    overlaps = (layout.first_day[rows] <= last) & (layout.last_day[rows] >= first)
    vagueness = np.maximum((layout.last_day[rows] - layout.first_day[rows] + 1) / (last - first + 7), 1)
    return {
        "time.said_then": late + early == 0,
        "time.said_after": (early == 0) * np.exp(-late / 10),
        "time.said_near": np.exp(-(late + early) / 30),
        "time.speaks_of": overlaps / vagueness,
    }
