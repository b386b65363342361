"""Asks the language model for a round's summary, in plain text, which even a small model can give."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.template.loader import render_to_string

from contexts.history.blocks import message_elements
from memory.ai.llm import gateway
from memory.conversations.models import Message
from memory.core.markup import wrap
from memory.language.detection import unspaced_share
from memory.language.tokens import count_tokens

LONGEST_TOKENS = 300
CHARACTERS_SENT = 12_000
MESSAGES_SENT = 24


def summarise(messages: Sequence[Message], *, tenant_id: UUID) -> str:
    said = [message for message in messages if message.role != Message.Role.SYSTEM]
    if len(said) > MESSAGES_SENT:
        # The question opens a long run of tool calls, and the answer ends it.
        said = said[: MESSAGES_SENT // 2] + said[-MESSAGES_SENT // 2 :]
    spoken = [message.content for message in said if message.role != Message.Role.TOOL and message.content]
    return gateway.ask(
        tenant_id=tenant_id,
        purpose="summarise",
        instructions=render_to_string("contexts/history/summary_prompt.txt"),
        text=wrap("round", message_elements(said, longest=CHARACTERS_SENT // max(len(spoken), 1))),
        read=partial(_checked, spoken=[text[:CHARACTERS_SENT] for text in spoken]),
    )


def _checked(reply: str, *, spoken: Sequence[str]) -> str:
    summary = " ".join(reply.split())
    if summary.startswith(("{", "[", "<", "```")) or "\ufffd" in summary or not any(map(str.isalpha, summary)):
        raise ValueError("Not prose.")
    if count_tokens(summary) > LONGEST_TOKENS:
        raise ValueError("Too long for a summary.")
    shares, share = [unspaced_share(text) for text in spoken], unspaced_share(summary)
    if shares and ((min(shares) > 0.3 and share == 0) or (max(shares) == 0 and share > 0.3)):
        raise ValueError("In another script than the round.")
    return summary
