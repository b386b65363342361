"""An embedder behind an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import openai
from django.utils.translation import gettext as _

from memory.batching import batched
from memory.errors import Unavailable
from memory.search.encoders.base import Embedding, unit, unrelated_cosine

QUERY_TIMEOUT = 3
BATCH_TIMEOUT = 120
BATCH_SIZE = 32
# After a failure, searches go by keywords for this many seconds instead of each waiting for the timeout.
REST = 15
WIDEST = 16_000  # What a halfvec holds.


class _Refused(Unavailable):
    """The endpoint is up, and won't take this input."""


class EndpointEmbedder:
    multilingual = True

    def __init__(self, name: str, *, url: str, key: str, query_prefix: str = "", passage_prefix: str = "") -> None:
        self.name, self._query_prefix, self._passage_prefix = name, query_prefix, passage_prefix
        # The job retries, with a pause. The SDK demands a key, though a local server needs none.
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0)
        self._resting_until = 0.0

    @cached_property
    def unrelated(self) -> float:
        return unrelated_cosine(self)

    def embed_query(self, query: str) -> Embedding:
        if time.monotonic() < self._resting_until:
            raise Unavailable(_("The embedder is not answering."))
        try:
            return self._request([self._query_prefix + query], QUERY_TIMEOUT)[0]
        except Unavailable as error:
            if not isinstance(error, _Refused):
                self._resting_until = time.monotonic() + REST
            raise

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        batches = batched((self._passage_prefix + passage for passage in texts), BATCH_SIZE)
        return [embedding for batch in batches for embedding in self._embed_fitting(batch)]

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
            reply = self._client.embeddings.create(
                model=self.name, input=texts, encoding_format="float", timeout=timeout
            )
            vectors = np.array([item.embedding for item in sorted(reply.data, key=lambda item: item.index)], np.float32)
        except openai.APIStatusError as error:
            kind = _Refused if error.status_code in (400, 413, 422) else Unavailable
            raise kind(_("The embedder answered with status %(status)s.") % {"status": error.status_code}) from None
        except openai.OpenAIError:
            raise Unavailable(_("The embedder is not answering.")) from None
        except (AttributeError, TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not 0 < vectors.shape[1] <= WIDEST
            or not np.isfinite(vectors).all()
        ):
            raise Unavailable(_("The embedder's reply holds no usable vectors."))
        return [Embedding(vector) for vector in unit(vectors)]
