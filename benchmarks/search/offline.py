"""The product's ranker on a retrieval group, with no database or server."""

import hashlib
import shelve
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from benchmarks.search.sets import Group, Record
from memory.ai.encoders.base import Embedding, Floats
from memory.ai.encoders.local import CrossEncoder, LocalEmbedder
from memory.index.entries import PIECE_BITS, Trait, read_passage, speaker_facets
from memory.language.detection import is_mostly_unspaced
from memory.language.retelling import retell
from memory.search.ranking import corpus, ranker, segment
from memory.search.ranking.query import read_query
from memory.search.ranking.reranking import Reader
from memory.search.ranking.segment import Rows

_UNDATED = "2025-01-01T00:00:00Z"


class Models:
    """Remembers what the models return, since they take nearly all of the time."""

    def __init__(self, embedder: LocalEmbedder, reranker: CrossEncoder | None, cache: "shelve.Shelf[Any]") -> None:
        self.embedder, self.reranker, self._cache = embedder, reranker, cache

    def embed(self, content: str, *, is_query: bool = False) -> Embedding:
        key = _key(self.embedder.name, "query" if is_query else "passage", content)
        if key not in self._cache:
            embedding = self.embedder.embed_query(content) if is_query else self.embedder.embed_passages([content])[0]
            self._cache[key] = vars(embedding)  # A pickled instance would break when its class moves.
        return Embedding(**self._cache[key])

    def reread(self, query: str, passages: Sequence[str]) -> Floats:
        assert self.reranker
        key = _key(self.reranker.name, query)
        known = self._cache.get(key, {})
        if new := [passage for passage in passages if passage not in known]:
            self._cache[key] = known = known | dict(zip(new, self.reranker.score(query, new).tolist(), strict=True))
        return np.array([known[passage] for passage in passages], np.float32)


class OfflineSpace:
    def __init__(self, group: Group, models: Models) -> None:
        self.group, self._models = group, models
        self._passages = [(message.get("speaker", ""), message["content"]) for message in group.messages]
        texts = [retell(speaker, content, is_speaker=bool(speaker)) for speaker, content in self._passages]
        self.is_embedded = models.embedder.multilingual or not is_mostly_unspaced(texts[0])
        embeddings = [models.embed(content) if self.is_embedded else None for content in texts]
        self._word_bits = [embedding.word_bits() if embedding else b"" for embedding in embeddings]
        threads: dict[str, int] = {}
        entries = [
            _entry(row, message, threads.setdefault(message["conversation"], len(threads)), embedding)
            for row, (message, embedding) in enumerate(zip(group.messages, embeddings, strict=True))
        ]
        self.corpus = corpus.empty().changed(added=[segment.build(entries)])
        self._now = datetime.fromtimestamp(max(entry.at for entry in entries), UTC) + timedelta(days=1)

    def rank(self, question: str, *, stage: str, limit: int, weights: ranker.Weights) -> ranker.Ranking | None:
        """`stage` is the last one to run."""

        def word_bits(rows: Rows) -> list[bytes]:
            return [self._word_bits[row] for row in rows]

        reader = Reader(lambda rows: [self._passages[row] for row in rows], partial(self._models.reread, question))
        embeds = self.is_embedded and stage != "keywords"
        inputs = ranker.Inputs(
            embedding=self._models.embed(question, is_query=True) if embeds else None,
            unrelated=self._models.embedder.unrelated,
            word_bits=word_bits if stage in ("words", "reranker") else None,
            reader=reader if stage == "reranker" else None,
        )
        query = read_query(question, self.corpus, now=self._now)
        return ranker.rank(query, self.corpus, self.corpus.layout.alive, inputs, limit=limit, weights=weights)

    def ids(self, ranking: ranker.Ranking | None) -> list[str]:
        return [self.group.messages[row]["id"] for row in ranking.rows] if ranking else []


def _entry(row: int, message: Record, thread: int, embedding: Embedding | None) -> segment.Entry:
    at, speaker, role = datetime.fromisoformat(message.get("at", _UNDATED)), message.get("speaker", ""), message["role"]
    traits = (
        Trait.MESSAGE | Trait[role.upper()] | (Trait.HAS_SPEAKER if speaker else Trait.OWN if role == "user" else 0)
    )
    reading = read_passage(message["content"], at=at, traits=traits, facets=speaker_facets(speaker))
    vector = embedding.vector if embedding else None
    return segment.Entry(row, thread, row << PIECE_BITS, int(at.timestamp()), **vars(reading), vector=vector)


def _key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
