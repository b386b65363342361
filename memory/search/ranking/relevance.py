"""Estimates whether a passage answers the query at all. A score only compares, and the best may be unrelated.

One network judges whether anything stored answers the query, and another whether this passage is part of that answer.
"""

import numpy as np

from memory.ai.encoders.base import Floats
from memory.language.terms import is_identifier
from memory.search.ranking.keywords import Matches
from memory.search.ranking.network import Features, Network
from memory.search.ranking.segment import Mask

# The networks' biases are fitted so that this is where recall should stop.
RELEVANT = 0.3
# From here up, a hit is more than a near miss.
CLEARLY_RELEVANT = 0.5
# Whatever the networks say, this is the least for a passage that holds what was looked up.
_LOOKED_UP = 0.7
_LEADERS, RIVALS = 5, 30
# These tell how well a passage matches, and not how it compares with others.
_ABSOLUTE = (
    "keywords.share_of_query",
    "keywords.amount",
    "context.share_with_previous",
    "meaning.closeness",
    "meaning.words_closeness",
    "meaning.words_weakest",
    "context.words_closeness_with_previous",
    "context.words_closeness_window",
)
_OF_THE_FIRST = (
    "keywords.best_share",
    "keywords.known_share",
    "keywords.terse",
    "meaning.best_closeness",
    "meaning.waiting",
    "speaker.named",
    "speaker.other",
    "speaker.assistant",
    "time.said_near",
    "time.speaks_of",
    "form.alone",
    "form.length",
    "form.long",
)


def estimate(
    described: Features,
    scores: Floats,
    matches: Matches,
    held: Mask,
    passages: int,
    *,
    answered: Network,
    answers: Network,
) -> Floats:
    """Gives each passage a relevance from 0 to 1. They come best first. `passages` counts all that were searched."""
    odds = np.minimum(
        answered.score(of_query(described, scores, matches, passages)), answers.score(of_hits(described, scores))
    )
    # Nobody types the same identifier by chance, however long the rest of the query is.
    looked_up = held @ np.array([is_identifier(name) for name in matches.names], np.bool_)
    looked_up |= described["keywords.terse"] * described["keywords.share_of_query"] > 0.8
    return np.asarray(np.maximum((1 + np.tanh(odds / 2)) / 2, _LOOKED_UP * looked_up), np.float32)


def of_query(described: Features, scores: Floats, matches: Matches, passages: int) -> Features:
    absolute = {name: described[name][:_LEADERS] for name in _ABSOLUTE if name in described}
    facts = {
        **{name: described[name][0] for name in (*absolute, *_OF_THE_FIRST) if name in described},
        **{f"{name}_highest": values.max() for name, values in absolute.items()},
        "ranker.share": _shares(scores)[0],
        "query.length": min(np.log1p(matches.asked / matches.rarest), 3) / 2,
        # The more passages there are, the closer the nearest unrelated one is.
        "space.size": min(np.log10(passages), 3.5) / 3,
    }
    return {name: np.array([value], np.float32) for name, value in facts.items()}


def of_hits(described: Features, scores: Floats) -> Features:
    return {
        **{name: described[name] for name in (*_ABSOLUTE, *_OF_THE_FIRST) if name in described},
        "ranker.share": np.log(_shares(scores) + 1e-6) / 5,
        "ranker.behind": np.maximum(scores - scores[0], -15) / 5,
    }


def _shares(scores: Floats) -> Floats:
    """Gives each passage its chance of being the best. Only the first few compete, whatever the page's size."""
    odds = np.exp(scores - scores[0])
    return np.asarray(odds / odds[:RIVALS].sum(), np.float32)
