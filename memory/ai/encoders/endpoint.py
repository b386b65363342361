"""This embedder calls an OpenAI-compatible endpoint."""

import json
import time
from collections.abc import Sequence

import numpy as np
from django.utils.translation import gettext as _

from memory.ai import http
from memory.ai.encoders.base import Embedding, unit
from memory.ai.encoders.calibration import Calibration, calibrate
from memory.core.admission import Crowded
from memory.core.batching import batched
from memory.core.errors import Unavailable

QUERY_TIMEOUT = 3
BATCH_TIMEOUT = 120
BATCH_SIZE = 32
# After a failure, searches go by keywords for this many seconds instead of each waiting for the timeout.
REST = 15
WIDEST = 16_000  # What a halfvec holds.
LARGEST_REPLY = 32 * 2**20


class _Refused(Unavailable):
    """The endpoint is up, and won't take this input."""


class EndpointEmbedder:
    def __init__(self, name: str, *, url: str, key: str, query_prefix: str = "", passage_prefix: str = "") -> None:
        self.name, self._query_prefix, self._passage_prefix = name, query_prefix, passage_prefix
        self._url, self._key = url, key
        self._resting_until = 0.0
        self._calibration: Calibration | None = None

    @property
    def calibration(self) -> Calibration:
        # This is not a cached_property, whose lock would make every search wait for the one that asks.
        if self._calibration is None:
            self._calibration = calibrate(
                lambda queries: self._embed_for_search([self._query_prefix + query for query in queries]),
                lambda passages: self._embed_for_search([self._passage_prefix + passage for passage in passages]),
            )
        return self._calibration

    def embed_query(self, query: str) -> Embedding:
        return self._embed_for_search([self._query_prefix + query])[0]

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        batches = batched((self._passage_prefix + passage for passage in texts), BATCH_SIZE)
        return [embedding for batch in batches for embedding in self._embed_fitting(batch)]

    def _embed_for_search(self, texts: list[str]) -> list[Embedding]:
        if time.monotonic() < self._resting_until:
            raise Unavailable(_("The embedder is not answering."))
        if self._resting_until:  # One search finds out whether it is back, and the others don't wait for that.
            self._resting_until = time.monotonic() + QUERY_TIMEOUT
        try:
            embeddings = self._request(texts, QUERY_TIMEOUT)
        except Unavailable as error:
            self._resting_until = 0 if isinstance(error, _Refused | Crowded) else time.monotonic() + REST
            raise
        self._resting_until = 0
        return embeddings

    def _embed_fitting(self, texts: list[str]) -> list[Embedding]:
        """Halves what is refused as too long, so that one passage can't hold up all the rest."""
        try:
            return self._request(texts, BATCH_TIMEOUT)
        except _Refused:
            if len(texts) > 1:
                middle = len(texts) // 2
                return self._embed_fitting(texts[:middle]) + self._embed_fitting(texts[middle:])
            if len(texts[0]) > 100:
                return self._embed_fitting([texts[0][: len(texts[0]) // 2]])
            raise

    def _request(self, texts: list[str], timeout: float) -> list[Embedding]:
        try:
            body = {"model": self.name, "input": texts, "encoding_format": "float"}
            reply = http.post_json(
                self._url, "embeddings", body, key=self._key, seconds=timeout, most_bytes=LARGEST_REPLY
            )
            if reply.status >= 300:
                kind = _Refused if reply.status in (400, 413, 422) else Unavailable
                raise kind(_("The embedder answered with status %(status)s.") % {"status": reply.status})
            items = sorted(json.loads(reply.body)["data"], key=lambda item: item.get("index") or 0)
            vectors = np.array([item["embedding"] for item in items], np.float32)
        except (http.TimedOut, http.Unreachable):
            raise Unavailable(_("The embedder is not answering.")) from None
        except (http.Oversized, AttributeError, KeyError, TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not 0 < vectors.shape[1] <= WIDEST
            or not np.isfinite(vectors).all()
        ):
            raise Unavailable(_("The embedder's reply holds no usable vectors."))
        return [Embedding(vector) for vector in unit(vectors)]
