"""Loads the sentence encoder that helps the classifier with new wording. Extraction also works without it."""

import logging
import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from django.conf import settings

from memory.ai.encoders.base import Floats
from memory.ai.encoders.files import ModelFiles

Encoder = Callable[[str], Floats]

logger = logging.getLogger(__name__)
_loading = threading.Lock()


def prepare(announce: Callable[[str], object] = logger.info) -> None:
    """Downloads the model and cuts it down, unless that is done or it is turned off."""
    source = settings.DAYBOOK_EXTRACTION_ENCODER
    if not source or is_ready():
        return
    from reflection.extraction.trimming import build

    announce(f"Fetching the model {source}.")
    try:
        # A process of its own gives back the memory that this takes.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(build, source, _files()).result()
    except Exception as error:
        logger.warning("Extraction runs without the model %s, which could not be fetched: %s", source, error)


def is_ready() -> bool:
    return bool(settings.DAYBOOK_EXTRACTION_ENCODER) and _files().graph.is_file()


def get() -> Encoder | None:
    if not is_ready():
        return None
    with _loading:
        return _load(_files())


def _files() -> ModelFiles:
    # The number changes with the way that the model is cut down.
    folder = Path(settings.DAYBOOK_CACHE_DIR, "models", "extraction-1")
    return ModelFiles(folder / "tokenizer.json", folder / "model.onnx", None)


@cache
def _load(files: ModelFiles) -> Encoder:
    from memory.ai.encoders.local import LocalEmbedder

    embedder = LocalEmbedder("extraction", files)
    return lambda sentence: embedder.embed_query(sentence).vector
