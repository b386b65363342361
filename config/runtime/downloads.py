import sys

from memory.ai import embedder
from reflection.extraction import encoder


def fetch_models() -> None:
    """Fetch the local models that are missing. Daybook does without any that can't be had."""
    for prepare in (embedder.prepare, encoder.prepare):
        prepare(announce=lambda news: print(news, file=sys.stderr, flush=True))
