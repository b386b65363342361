"""The product's ranker on a retrieval group, with no database or server."""

import hashlib
import random
import shelve
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from uuid import NAMESPACE_URL, uuid5

import numpy as np

from benchmarks.search.sets import Group
from memory.ai.embedder import reads
from memory.ai.encoders.base import Embedding, Floats
from memory.ai.encoders.local import CrossEncoder, LocalEmbedder
from memory.index.chunking import split_markdown, split_text
from memory.index.entries import PIECE_BITS, Trait, read_passage, speaker_facets
from memory.language.retelling import retell
from memory.search.ranking import corpus, ranker, segment
from memory.search.ranking.meaning import Meaning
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
        self.group, self.models = group, models
        self._ids, self._passages, self._word_bits, entries = [], [], [], []
        chance = random.Random(0)
        for row, (source, label, content, entry) in enumerate(_passages(group)):
            embedding = models.embed(retell(label, content, is_speaker=bool(entry.traits & Trait.HAS_SPEAKER)))
            self._ids.append(source)
            self._passages.append((label, content))
            waits = chance.random() < group.unembedded
            self._word_bits.append(b"" if waits else embedding.word_bits())
            entries.append(entry._replace(id=row, vector=None if waits else embedding.vector))
        self.corpus = corpus.empty().changed(added=[segment.build(entries)])
        self._now = datetime.fromtimestamp(max(entry.at for entry in entries), UTC) + timedelta(days=1)

    def rank(self, question: str, *, stage: str, limit: int, weights: ranker.Weights) -> ranker.Ranking | None:
        """`stage` is the last one to run."""

        def word_bits(rows: Rows) -> list[bytes]:
            return [self._word_bits[row] for row in rows]

        embedder, reranker = self.models.embedder, self.models.reranker
        reader = Reader(lambda rows: [self._passages[row] for row in rows], partial(self.models.reread, question))
        embeds = stage != "keywords" and reads(embedder, question)
        inputs = ranker.Inputs(
            meaning=Meaning(self.models.embed(question, is_query=True), embedder.calibration) if embeds else None,
            word_bits=word_bits if stage in ("words", "reranker") else None,
            reader=reader if stage == "reranker" and reranker and reranker.reads(question) else None,
        )
        query = read_query(question, self.corpus, now=self._now)
        return ranker.rank(query, self.corpus, self.corpus.layout.alive, inputs, limit=limit, weights=weights)

    def ids(self, ranking: ranker.Ranking | None) -> list[str]:
        return [self._ids[row] for row in ranking.rows] if ranking else []


def _passages(group: Group) -> Iterator[tuple[str, str, str, segment.Entry]]:
    """Yields the source's id, the label, the text and the entry of each passage, as indexing would make them."""
    for sequence, message in enumerate(group.messages):
        speaker, role = message.get("speaker", ""), message["role"]
        traits = Trait[role.upper()] | (Trait.HAS_SPEAKER if speaker else Trait.OWN if role == "user" else 0)
        facts = {"traits": Trait.MESSAGE | traits, "facets": speaker_facets(speaker)}
        for number, piece in enumerate(split_text(message["content"])):
            position = sequence << PIECE_BITS | number
            entry = _entry(piece.text, message["conversation"], position, message.get("at", _UNDATED), **facts)
            yield message["id"], speaker, piece.text, entry
    for note in group.notes:
        for number, piece in enumerate(split_markdown(note["body"])):
            label = " › ".join(dict.fromkeys(filter(None, (note["title"], piece.heading))))
            entry = _entry(piece.text, f"note {note['id']}", number, _UNDATED, traits=Trait.NOTE, title=label)
            yield note["id"], label, piece.text, entry


def _entry(content: str, thread: str, position: int, at: str, **facts: Any) -> segment.Entry:
    moment = datetime.fromisoformat(at)
    reading = read_passage(content, at=moment, **facts)
    number = uuid5(NAMESPACE_URL, thread).int >> 65
    return segment.Entry(0, number, position, int(moment.timestamp()), **vars(reading), vector=None)


def _key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()
