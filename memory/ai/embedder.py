"""Loads the embedder and the reranker that the settings name, each once for the whole process, when first used."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from django.conf import settings
from django.utils.translation import gettext as _

from memory.ai.encoders import files
from memory.ai.encoders.base import Embedding
from memory.ai.encoders.calibration import Calibration
from memory.core.errors import Unavailable
from memory.language.detection import is_mostly_unspaced

if TYPE_CHECKING:
    from memory.ai.encoders.local import CrossEncoder

logger = logging.getLogger(__name__)

# The first calls that need the reranker wait this many seconds for its download, and later ones do without it.
FETCH_WAIT = 20
# A download that failed is tried again after this many seconds.
FETCH_REST = 300

_lock = threading.Lock()
_fetcher = ThreadPoolExecutor(1, "fetch")
_fetches: dict[str, tuple[Future[None], float]] = {}
_found: dict[str, files.ModelFiles] = {}


class Embedder(Protocol):
    name: str  # Recorded with each vector.

    def __hash__(self) -> int: ...

    @property
    def calibration(self) -> Calibration: ...

    def embed_query(self, query: str) -> Embedding: ...

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]: ...


def prepare(announce: Callable[[str], object] = logger.info) -> None:
    """Downloads the local embedder if it is missing. Search does without one that can't be had."""
    if (name := settings.DAYBOOK_EMBEDDER) and not describe():
        announce(f"Fetching the model {name}.")
        _fetch(name)


def describe() -> str | None:
    """Returns the embedder's name without loading it, or None if search runs on keywords alone."""
    name: str = settings.DAYBOOK_EMBEDDER
    return name if name and (settings.DAYBOOK_EMBEDDER_URL or _files(name)) else None


def get() -> Embedder | None:
    if (name := describe()) is None:
        return None
    prefixes = settings.DAYBOOK_EMBEDDER_QUERY_PREFIX, settings.DAYBOOK_EMBEDDER_PASSAGE_PREFIX
    with _loading(name):
        return _embedder(name, settings.DAYBOOK_EMBEDDER_URL, settings.DAYBOOK_EMBEDDER_KEY, *prefixes)


def reads(model: Embedder, text: str) -> bool:
    """What a model that reads only English makes of other scripts is noise."""
    return not is_mostly_unspaced(text) or model.calibration.multilingual


def has_reranker() -> bool:
    return bool(settings.DAYBOOK_RERANKER and _files(settings.DAYBOOK_RERANKER))


def wanted() -> Embedder | None:
    """Returns None only if the operator chose to have no embedder. Unlike `get`, it raises if the model is missing."""
    if (model := get()) is None and settings.DAYBOOK_EMBEDDER:
        raise _missing(settings.DAYBOOK_EMBEDDER)
    return model


def wanted_reranker() -> "CrossEncoder | None":
    """Returns None only if the operator chose to have no reranker, and raises if the model can't be had just now."""
    if not (name := settings.DAYBOOK_RERANKER):
        return None
    if not _files(name):
        _fetch_in_background(name)
    if not _files(name):
        raise _missing(name)
    with _loading(name):
        return _reranker(name)


def _fetch_in_background(name: str) -> None:
    with _lock:
        if name not in _fetches or (_fetches[name][0].done() and time.monotonic() > _fetches[name][1] + FETCH_REST):
            _fetches[name] = _fetcher.submit(_fetch, name), time.monotonic()
        download, started = _fetches[name]
    wait([download], max(started + FETCH_WAIT - time.monotonic(), 0))


def _fetch(name: str) -> None:
    try:
        files.fetch(name, settings.DAYBOOK_CACHE_DIR)
    except OSError as error:
        logger.warning("Search runs without the model %s, which could not be fetched: %s", name, error)


def _missing(name: str) -> Unavailable:
    return Unavailable(_("The model %(name)s hasn't been fetched.") % {"name": name})


@contextmanager
def _loading(name: str) -> Iterator[None]:
    with _lock:
        try:
            yield
        except Exception as error:  # Neither ONNX Runtime nor the tokenizer has a narrower class for a bad file.
            reason = _("The model %(name)s can't be loaded: %(error)s") % {"name": name, "error": error}
            raise Unavailable(reason) from error


def _files(name: str) -> files.ModelFiles | None:
    # A miss isn't remembered: another process may be fetching the model.
    if name not in _found and (found := files.find(name, settings.DAYBOOK_CACHE_DIR)):
        _found[name] = found
    return _found.get(name)


# The imports are late because they are large, and most processes need at most one of them.
@lru_cache(maxsize=2)
def _embedder(name: str, url: str, key: str, query_prefix: str, passage_prefix: str) -> Embedder:
    if url:
        from memory.ai.encoders.endpoint import EndpointEmbedder

        return EndpointEmbedder(name, url=url, key=key, query_prefix=query_prefix, passage_prefix=passage_prefix)
    from memory.ai.encoders.local import LocalEmbedder

    return LocalEmbedder(name, _found[name], query_prefix=query_prefix, passage_prefix=passage_prefix)


@lru_cache(maxsize=1)
def _reranker(name: str) -> "CrossEncoder":
    from memory.ai.encoders.local import CrossEncoder

    return CrossEncoder(name, _found[name])
