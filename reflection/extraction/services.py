"""The one way to extract: by the language model when one is set, and by the built-in method otherwise."""

from collections.abc import Sequence
from uuid import UUID

from memory.ai.llm import gateway
from reflection.extraction import builtin, encoder
from reflection.extraction.candidates import Brief, Extraction, Utterance


def extract(messages: Sequence[Utterance], brief: Brief, *, tenant_id: UUID) -> Extraction:
    """The memories and signals in the messages of one conversation, oldest first. Stores none of them.

    Call it outside any transaction. When the language model is down, the gateway's error passes through.
    """
    if not gateway.model_name():
        return extract_built_in(messages, brief)
    # Imported late: pydantic is large, and only the language model needs it.
    from reflection.extraction import llm

    return llm.extract(messages, brief, tenant_id=tenant_id)


def extract_built_in(messages: Sequence[Utterance], brief: Brief) -> Extraction:
    """For work that can't wait for the language model."""
    return builtin.extract(messages, brief, encoder.get())
