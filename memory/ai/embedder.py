"""Loads the embedder and the reranker that the settings name, each once for the whole process, when first used."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import gettext as _

from memory.ai.encoders import files
from memory.ai.encoders.base import Embedder
from memory.core.errors import Unavailable

if TYPE_CHECKING:
    from memory.ai.encoders.local import CrossEncoder

logger = logging.getLogger(__name__)

_lock = threading.Lock()
_found: dict[str, files.ModelFiles] = {}


def prepare(announce: Callable[[str], object] = logger.info) -> None:
    """Downloads the local models that are missing. Search does without any that can't be had."""
    for name in ("" if settings.DAYBOOK_EMBEDDER_URL else settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_RERANKER):
        if name and not _files(name):
            announce(f"Fetching the model {name}.")
            try:
                files.fetch(name, settings.DAYBOOK_CACHE_DIR)
            except Exception as error:
                logger.warning("Search runs without the model %s, which could not be fetched: %s", name, error)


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


def has_reranker() -> bool:
    return bool(settings.DAYBOOK_RERANKER and _files(settings.DAYBOOK_RERANKER))


def wanted() -> Embedder | None:
    """Returns None only if the operator chose to have no embedder. Unlike `get`, it raises if the model is missing."""
    if (model := get()) is None and settings.DAYBOOK_EMBEDDER:
        raise _missing(settings.DAYBOOK_EMBEDDER)
    return model


def wanted_reranker() -> "CrossEncoder | None":
    """Returns None only if the operator chose to have no reranker, and raises if the model is missing."""
    if not (name := settings.DAYBOOK_RERANKER):
        return None
    if not _files(name):
        raise _missing(name)
    with _loading(name):
        return _reranker(name)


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
