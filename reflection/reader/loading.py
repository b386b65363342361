"""Fetches and loads the reader and the evidence judge's model, each once for the whole process."""

import logging
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from memory.ai.encoders import files
from reflection.reader import decisions, inputs
from reflection.reader.decisions import DecisionReader
from reflection.reader.model import Reader

# A converted model is cached under its adapter's name, so an adapter that is trained again gets the next number.
READER, DECISIONS = "reader-2", "decisions-1"

logger = logging.getLogger(__name__)
_loading = threading.Lock()
_found: dict[tuple[str, Path], files.ModelFiles] = {}


def prepare(announce: Callable[[str], object] = logger.info) -> None:
    """Downloads and converts the models, unless that is done or they are turned off."""
    base, missing = settings.DAYBOOK_EXTRACTION_ENCODER, [each for each in (READER, DECISIONS) if not _files(each)]
    if is_off() or not missing:
        return
    announce(f"Fetching the model {base}.")
    try:
        for adapter in missing:
            files.fetch(f"{base}+{adapter}", settings.DAYBOOK_CACHE_DIR)
    except OSError as error:
        logger.warning("Learning and evidence run without the model %s, which could not be fetched: %s", base, error)


def is_off() -> bool:
    return not settings.DAYBOOK_EXTRACTION_ENCODER


def is_ready(adapter: str = READER) -> bool:
    return _files(adapter) is not None


def get() -> Reader | None:
    if (found := _files(READER)) is None:
        return None
    with _loading:
        return _load(found)


def get_decisions() -> DecisionReader | None:
    if (found := _files(DECISIONS)) is None:
        return None
    with _loading:
        return _load_decisions(found)


def _files(adapter: str) -> files.ModelFiles | None:
    # A miss isn't remembered: another process may be fetching the model.
    key = f"{settings.DAYBOOK_EXTRACTION_ENCODER}+{adapter}", settings.DAYBOOK_CACHE_DIR
    if not is_off() and key not in _found and (found := files.find(*key)):
        _found[key] = found
    return _found.get(key)


@lru_cache(maxsize=1)
def _load(found: files.ModelFiles) -> Reader:
    from memory.ai.encoders.local import TokenScorer

    return Reader(TokenScorer(found, max_tokens=inputs.MAX_TOKENS).score)


@lru_cache(maxsize=1)
def _load_decisions(found: files.ModelFiles) -> DecisionReader:
    from memory.ai.encoders.local import TokenScorer

    scorer = TokenScorer(found, max_tokens=decisions.MAX_TOKENS)
    return DecisionReader(scorer.encode, scorer.score_ids)
