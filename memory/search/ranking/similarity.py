"""Describes candidates by their vectors: how close each is to the query, to the turns around it, and to its rivals."""

import numpy as np

from memory.ai.encoders.base import Floats, unit
from memory.search.ranking.keywords import Matches
from memory.search.ranking.meaning import Meaning
from memory.search.ranking.network import Features
from memory.search.ranking.window import NEIGHBOURS, Window

# A passage that holds every keyword is about this close to the query.
_SAME_WORDS = 1.5


def describe(window: Window, meaning: Meaning, matches: Matches, share_of_query: Floats) -> Features:
    corpus, slots = window.corpus, window.slots
    vector = meaning.embedding.vector
    vectors = corpus.vectors(window.distinct, len(vector))
    cosines = meaning.calibration.closeness(vectors @ vector)
    embedded = corpus.layout.embedded[window.distinct]
    known = embedded[slots[0]]
    # A passage that still waits for its vector is taken to mean what its keywords say.
    closeness = np.where(known, cosines[slots[0]], _SAME_WORDS * share_of_query)
    guessed = matches.scores[window.distinct] / max(float(matches.scores[window.distinct].max()), 1e-6)
    top = float(closeness.max())
    floor = min(float(np.quantile(cosines[embedded], 0.1)) if embedded.sum() >= 20 else 0, top - 0.3)
    own, around = window.spread(np.where(embedded, np.clip((cosines - floor) / (top - floor), -0.5, 1.2), guessed))
    # What every passage of a space shares, such as its speakers and its tone, says nothing of any one of them.
    centre = vectors.sum(axis=0) / max(np.float32(embedded.sum()), np.float32(1))
    typical = meaning.calibration.closeness(vectors[slots[0]] @ centre) * known
    vectors = (vectors - centre) * embedded[:, None]
    joined = unit(vectors[slots[0]] + np.float32(0.5) * (vectors[slots[1]] + vectors[slots[2]]))
    together = joined @ unit(vector - centre)
    return {
        "meaning.similarity": own,
        "meaning.similarity_alone": own * window.alone,
        "meaning.closeness": closeness,
        "meaning.best_closeness": np.array(top, np.float32),
        "meaning.waiting": ~known,
        "form.typical": typical,
        "context.meaning_window": np.where(known, together / max(together.max(), 0.2), own),
        **{f"context.meaning_{name}": values for name, values in zip(NEIGHBOURS, around, strict=True)},
        "context.meaning_question": around[0] * window.answers,
        "context.meaning_sitting": corpus.best_in_sitting(window.rows, own),
        **_repetition(window, unit(vectors)),
    }


def _repetition(window: Window, vectors: Floats) -> Features:
    """A reply that echoes the turn before it, or a passage that repeats another, is seldom where a thing was said."""
    own, previous, following = vectors[window.slots[:3]]
    layout, rows = window.corpus.layout, window.rows
    # A memory repeats the message that it was learned from, and neither is the worse for that.
    alike = (own @ own.T) * (~window.alone & ~window.alone[:, None])
    is_earlier = layout.at[rows] < layout.at[rows][:, None]
    return {
        "form.like_previous": np.einsum("rd,rd->r", own, previous) * (window.previous != rows),
        "form.like_next": np.einsum("rd,rd->r", own, following) * (window.next != rows),
        "form.like_earlier": (alike * is_earlier).max(axis=1),
        "form.like_later": (alike * is_earlier.T).max(axis=1),
    }
