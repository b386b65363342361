"""The one way to extract: by the language model when one is set, and by the built-in method otherwise."""

from collections.abc import Sequence
from uuid import UUID

from reflection.extraction.candidates import Brief, Extraction, Utterance


def extract(messages: Sequence[Utterance], brief: Brief, *, tenant_id: UUID) -> Extraction:
    """The memories and signals in the messages of one conversation, oldest first. Stores none of them.

    Call it outside any transaction. When the language model is down, the gateway's error passes through.
    """
    raise NotImplementedError
