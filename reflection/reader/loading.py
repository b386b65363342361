"""Fetches and loads the reader, once for the whole process. Without it, Daybook goes by wording alone."""

import logging
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from memory.ai.encoders import files
from reflection.reader.inputs import MAX_TOKENS
from reflection.reader.model import Reader

# The converted model is cached under this name, so an adapter that is trained again gets the next number.
ADAPTER = "reader-2"

logger = logging.getLogger(__name__)
_loading = threading.Lock()
_found: dict[tuple[str, Path], files.ModelFiles] = {}


def prepare(announce: Callable[[str], object] = logger.info) -> None:
    """Downloads and converts the model, unless that is done or it is turned off."""
    if not (base := settings.DAYBOOK_EXTRACTION_ENCODER) or is_ready():
        return
    announce(f"Fetching the model {base}.")
    try:
        files.fetch(f"{base}+{ADAPTER}", settings.DAYBOOK_CACHE_DIR)
    except OSError as error:
        logger.warning("Learning runs without the model %s, which could not be fetched: %s", base, error)


def is_ready() -> bool:
    return _files() is not None


def get() -> Reader | None:
    if (found := _files()) is None:
        return None
    with _loading:
        return _load(found)


def _files() -> files.ModelFiles | None:
    # A miss isn't remembered: another process may be fetching the model.
    base, cache = key = settings.DAYBOOK_EXTRACTION_ENCODER, settings.DAYBOOK_CACHE_DIR
    if base and key not in _found and (found := files.find(f"{base}+{ADAPTER}", cache)):
        _found[key] = found
    return _found.get(key)


@lru_cache(maxsize=1)
def _load(found: files.ModelFiles) -> Reader:
    from memory.ai.encoders.local import TokenScorer

    return Reader(TokenScorer(found, max_tokens=MAX_TOKENS).score)
