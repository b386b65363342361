"""Describes each candidate to the ranker. Every feature is near the range 0 to 1, whatever the space or the model."""

import numpy as np

from memory.ai.encoders.base import Floats
from memory.index.days import DAY, EPOCH_ORDINAL
from memory.index.entries import Trait
from memory.language.terms import is_code, terms
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

# A feature is named "group.feature". An explanation adds the points up by group.
Features = dict[str, Floats]

_NEIGHBOURS = ("previous", "next", "second_previous", "second_next")
# A note, a memory or a lone message has no turns around it. It stands in for them itself, at this strength.
_ALONE = 0.5
TOPIC_TURNS = 6


class Window:
    """A window holds the candidates, and the two turns on either side of each."""

    def __init__(self, corpus: Corpus, rows: Rows) -> None:
        layout = corpus.layout
        previous, following = rows + layout.to_previous[rows], rows + layout.to_next[rows]
        around = [previous, following, previous + layout.to_previous[previous], following + layout.to_next[following]]
        self.corpus, self.rows, self.previous, self.next = corpus, rows, previous, following
        self.alone: Mask = (previous == rows) & (following == rows)
        self.answers: Mask = self.has(Trait.QUESTION, previous) & (previous != rows)
        self.present = (np.array(around) != [rows, rows, previous, following]) + np.float32(_ALONE) * self.alone
        # Work is done once for each distinct passage. `slots` has a row for the candidates, and four for neighbours.
        self.distinct, slots = np.unique([rows, *around], return_inverse=True)
        self.slots = slots.reshape(5, len(rows))

    def spread(self, values: Floats) -> tuple[Floats, Floats]:
        return values[self.slots[0]], values[self.slots[1:]] * self.present

    def has(self, trait: Trait, rows: Rows | None = None) -> Mask:
        return self.corpus.layout.traits[self.rows if rows is None else rows] & int(trait) != 0  # type: ignore[no-any-return]


def describe(query: Query, corpus: Corpus, matches: Matches, vector: Floats | None, rows: Rows) -> Features:
    window = Window(corpus, rows)
    features = (
        _keywords(window, matches, is_terse=query.is_terse)
        | _form(window, query)
        | _speaker(window, query)
        | _time(window, query)
    )
    if vector is not None:
        features |= _meaning(window, vector, matches)
    return {name: np.asarray(values, np.float32) for name, values in features.items()}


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
    # A rare code, or all of a terse query, names its passage, however close the others come in meaning.
    naming = np.array([is_code(name) for name in matches.names], np.bool_) | ((share > 0.999) & is_terse)[:, None]
    return {
        "keywords.named": (held[0] * naming / np.sqrt(np.maximum(matches.holders, 1))).max(axis=1, initial=0),
        "keywords.score": own,
        "keywords.coverage": coverage(held[0]),
        "keywords.looked_up": coverage(held[0]) * is_terse,
        "keywords.score_alone": own * window.alone,
        "keywords.share_of_query": share,
        **{f"context.keywords_{name}": values for name, values in zip(_NEIGHBOURS, around, strict=True)},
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


def lately(by_turn: Floats | Mask) -> Floats:
    """Takes the highest value along the first axis, which counts turns back, after fading each by its distance."""
    return (by_turn * np.exp(np.arange(len(by_turn), dtype=np.float32) / -4)[:, None, None]).max(axis=0)  # type: ignore[no-any-return]


def _meaning(window: Window, vector: Floats, matches: Matches) -> Features:
    corpus = window.corpus
    vectors = corpus.vectors(window.distinct, len(vector))
    cosines = vectors @ vector
    embedded = corpus.layout.embedded[window.distinct]
    top = float(cosines[window.slots[0]].max())
    # Models differ in what they give unrelated texts: 0.1 for one, 0.75 for another.
    floor = float(np.quantile(cosines[embedded], 0.1)) if embedded.sum() >= 20 else min(top, 0.5) - 0.4
    scaled = np.clip((cosines - floor) / max(top - floor, 1e-6), -0.5, 1.2)
    # A passage that still waits for its vector is taken to mean what its keywords say.
    guessed = matches.scores[window.distinct] / max(float(matches.scores[window.distinct].max()), 1e-6)
    own, around = window.spread(np.where(embedded, scaled, guessed))
    # What every passage of a space shares, such as its speakers and its tone, says nothing of any one of them.
    centre = vectors.sum(axis=0) / max(np.float32(embedded.sum()), np.float32(1))
    vectors -= centre
    vectors[~embedded] = 0
    joined = vectors[window.slots[0]] + np.float32(0.5) * (vectors[window.slots[1]] + vectors[window.slots[2]])
    together = joined @ (vector - centre) / np.maximum(np.sqrt(np.einsum("rd,rd->r", joined, joined)), 1e-6)
    return {
        "meaning.similarity": own,
        "meaning.similarity_alone": own * window.alone,
        "context.meaning_window": np.where(embedded[window.slots[0]], together / max(together.max(), 0.1), own),
        **{f"context.meaning_{name}": values for name, values in zip(_NEIGHBOURS, around, strict=True)},
        "context.meaning_question": around[0] * window.answers,
        "context.meaning_sitting": corpus.best_in_sitting(window.rows, own),
    }


def _form(window: Window, query: Query) -> Features:
    """Tells whether a turn is the kind that states something. A passage that stands alone is taken to be."""
    layout, rows, turn = window.corpus.layout, window.rows, ~window.alone
    length = np.clip(np.log1p(layout.length[rows]) / np.log(40), 0, 1)
    return {
        "form.alone": window.alone,
        "form.length": np.where(turn, length, 0.9),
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
    if query.by_named is None:
        return {"speaker.other": np.zeros(len(window.rows), np.float32)}
    named = query.by_named
    other = ~named[window.rows] & window.has(Trait.HAS_SPEAKER | Trait.ASSISTANT)
    if query.names:
        # Speaking of someone who isn't there is as good as their own words; speaking to them is not.
        mentions = window.corpus.holding_any(terms(" ".join(query.names)))[window.rows]
        other &= ~mentions | named[window.previous] | named[window.next]
    return {"speaker.other": other * np.float32(query.certainty)}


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
