"""Gives the ranker its models and database reads. A search goes on without a model that is down, and says so."""

import logging
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
from django.utils import timezone

from memory.ai import embedder
from memory.core import sql
from memory.core.errors import Unavailable
from memory.index.entries import Trait
from memory.search import eligibility
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.meaning import Meaning
from memory.search.ranking.query import Query
from memory.search.ranking.ranker import Inputs
from memory.search.ranking.reranking import Reader
from memory.search.ranking.segment import Mask, Rows

logger = logging.getLogger(__name__)

# Every write waits a moment for its vector. One that waits longer is behind an outage or a backlog.
USUAL_WAIT = timedelta(seconds=30)


def gather(query: Query, corpus: Corpus, allowed: Mask, *, thorough: bool) -> tuple[Inputs, bool]:
    """Returns the inputs for this query, and whether the search is degraded."""
    inputs, degraded = Inputs(faded=partial(_faded, corpus)), False
    try:
        if (model := embedder.wanted()) and embedder.reads(model, query.text):
            meaning = Meaning(model.embed_query(query.text), model.calibration)
            inputs = replace(inputs, meaning=meaning, word_bits=partial(_word_bits, corpus, model.name))
            degraded = _is_behind(corpus, allowed)
    except Unavailable as error:
        logger.warning("A search went by keywords alone. %s", error.message)
        degraded = True
    try:
        if thorough and (reranker := embedder.wanted_reranker()) and reranker.reads(query.text):
            reader = Reader(partial(_labels_and_texts, corpus), partial(reranker.score, query.text))
            inputs = replace(inputs, reader=reader)
    except Unavailable as error:
        logger.warning("A thorough search went without the reranker. %s", error.message)
        degraded = True
    return inputs, degraded


def _is_behind(corpus: Corpus, allowed: Mask) -> bool:
    waiting = corpus.layout.id[allowed & ~corpus.layout.embedded]
    query = "SELECT 1 FROM memory_passage WHERE id = %(id)s AND created_at < %(moment)s"
    return bool(len(waiting) and sql.fetch(query, {"id": int(waiting.min()), "moment": timezone.now() - USUAL_WAIT}))


def _word_bits(corpus: Corpus, model: str, rows: Rows) -> list[bytes]:
    ids = corpus.layout.id[rows].tolist()
    query = "SELECT id, embedded_by, word_bits FROM memory_passage WHERE id = ANY(%(ids)s::bigint[])"
    found = {number: bits for number, embedded_by, bits in sql.fetch(query, {"ids": ids}) if embedded_by == model}
    return [found.get(number, b"") for number in ids]


def _labels_and_texts(corpus: Corpus, rows: Rows) -> list[tuple[str, str]]:
    ids = corpus.layout.id[rows].tolist()
    query = "SELECT id, label, text FROM memory_passage WHERE id = ANY(%(ids)s::bigint[])"
    found = {number: (label, content) for number, label, content in sql.fetch(query, {"ids": ids})}
    return [found.get(number, ("", "")) for number in ids]


def _faded(corpus: Corpus, rows: Rows) -> Mask:
    ids = corpus.layout.id[rows]
    of_memories = ids[corpus.layout.traits[rows] & int(Trait.MEMORY) != 0]
    return np.isin(ids, eligibility.faded(of_memories.tolist()))
