"""What a ranking gets beyond keywords. A search goes on without a model that is out, and says that it did."""

import logging
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
from django.utils import timezone

from memory.ai import embedder
from memory.core.errors import Unavailable
from memory.index.entries import Trait
from memory.language.detection import is_mostly_unspaced
from memory.search import eligibility, hits
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.query import Query
from memory.search.ranking.ranker import Aids
from memory.search.ranking.rereading import Reader
from memory.search.ranking.segment import Mask, Rows

logger = logging.getLogger(__name__)

# Every write waits a moment for its vector. One that waits longer is behind an outage or a backlog.
USUAL_WAIT = timedelta(seconds=30)


def gather(query: Query, corpus: Corpus, allowed: Mask, *, thorough: bool) -> tuple[Aids, bool]:
    """Also returns whether the search is degraded."""
    aids, ids, degraded = Aids(faded=partial(_faded, corpus)), corpus.layout.id, False
    # What a model that reads only English makes of other scripts is noise.
    is_english = not is_mostly_unspaced(query.text)
    try:
        if (model := embedder.wanted()) and (is_english or model.multilingual):
            aids = replace(
                aids,
                embedding=model.embed_query(query.text),
                unrelated=model.unrelated,
                word_bits=lambda rows: hits.read_word_bits(ids[rows].tolist(), model.name),
            )
            degraded = _is_behind(corpus, allowed)
    except Unavailable as error:
        logger.warning("A search went by keywords alone. %s", error.message)
        degraded = True
    try:
        if thorough and (reranker := embedder.wanted_reranker()) and (is_english or reranker.multilingual):
            reader = Reader(
                lambda rows: hits.read_labels_and_texts(ids[rows].tolist()), partial(reranker.score, query.text)
            )
            aids = replace(aids, reader=reader)
    except Unavailable as error:
        logger.warning("A thorough search went without the reranker. %s", error.message)
        degraded = True
    return aids, degraded


def _is_behind(corpus: Corpus, allowed: Mask) -> bool:
    waiting = corpus.layout.id[allowed & ~corpus.layout.embedded]
    return bool(len(waiting)) and hits.was_written_before(int(waiting.min()), timezone.now() - USUAL_WAIT)


def _faded(corpus: Corpus, rows: Rows) -> Mask:
    ids = corpus.layout.id[rows]
    of_memories = ids[corpus.layout.traits[rows] & int(Trait.MEMORY) != 0]
    return np.isin(ids, eligibility.faded(of_memories.tolist()))
