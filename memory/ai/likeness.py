"""Says how alike two short texts are, for choosing among a few. It is far rougher than search."""

from functools import lru_cache

import numpy as np

from memory.ai import embedder
from memory.ai.encoders.base import Floats
from memory.core.errors import Unavailable
from memory.language.terms import keywords

# This is on the embedder's common scale, where unrelated texts are near 0. Shared words add up to 1.
NEAR = 0.2
_READ_CHARACTERS = 500


def likeness(words: str, text: str, stored: Floats | None = None) -> float:
    """`stored` is the text's vector, if it has one already."""
    asked, own = _keywords(words), _keywords(text)
    return len(asked & own) / max(min(len(asked), len(own)), 2) + _closeness(words, text, stored)


def vector_of(text: str) -> Floats | None:
    try:
        model = embedder.get()
        can_read = model and model.calibration and embedder.reads(model, text)
        return _embed(model, text[:_READ_CHARACTERS]) if model and can_read else None
    except Unavailable:
        return None


def _closeness(words: str, text: str, stored: Floats | None) -> float:
    """With no vector to go by, anything may be near."""
    asked, vector = vector_of(words), vector_of(text) if stored is None else stored
    if asked is None or vector is None or not (model := embedder.get()):
        return NEAR
    return float(model.calibration.closeness(np.asarray(asked @ vector)))


@lru_cache(maxsize=2000)
def _embed(model: embedder.Embedder, text: str) -> Floats:
    return model.embed_query(text).vector


@lru_cache(maxsize=2000)
def _keywords(text: str) -> frozenset[str]:
    return frozenset(keywords(text[:_READ_CHARACTERS]))
