"""Drafts a sitting's episode, with the language model when one is set. Call it outside any transaction."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from memory.ai.llm import gateway
from memory.ai.llm.errors import ModelError
from memory.conversations.models import Message
from memory.episodes.models import Episode
from memory.memories.models import Memory
from reflection.episodes import choosing, exchanges
from reflection.episodes.choosing import Chosen
from reflection.episodes.sittings import Sitting
from reflection.extraction.builtin import SERVES_PURPOSE
from reflection.learning.briefing import brief_for
from reflection.reader import loading

logger = logging.getLogger(__name__)

# A language model says more in as many tokens, so it is given the exchanges of a longer extract.
QUOTED_FOR_MODEL = 220


@dataclass(frozen=True)
class Draft:
    chosen: Sequence[Chosen]
    text: str
    open: bool
    method: str


def draft(sitting: Sitting, messages: Sequence[Message], *, built_in: bool) -> Draft | None:
    """Returns None for a sitting that has nothing to tell."""
    brief = brief_for(sitting.thread, sitting.rounds[0].author)
    # Whoever narrowed learning to a few kinds didn't ask for a record of what happened.
    if Memory.Kind.EVENT not in brief.kinds:
        return None
    reader = loading.get() if brief.purpose else None
    matters = choosing.find_matters(
        exchanges.read(sitting.thread.space, sitting.messages_before(), messages),
        lambda asked: reader is None or reader.serves(brief.purpose, asked) >= SERVES_PURPOSE,
    )
    if not (chosen := choosing.choose(matters)):
        return None
    if gateway.model_name() and not built_in:
        try:
            return _by_model(sitting, choosing.choose(matters, tokens=QUOTED_FOR_MODEL))
        except ModelError as error:
            logger.warning("An episode was made without the language model: %s", error.code)
    return Draft(chosen, choosing.text_of(chosen), any(each.leaves_open for each in chosen), Episode.Method.BUILTIN)


def _by_model(sitting: Sitting, chosen: Sequence[Chosen]) -> Draft | None:
    # Imported late: pydantic is large, and only the language model needs it.
    from reflection.episodes import llm

    quoted = [(each.piece.message.id, each.piece.text) for each in chosen]
    known = sitting.episode
    if known and known.method == Episode.Method.LLM and list(known.sources.values_list("message", "quote")) == quoted:
        return Draft(chosen, known.text, known.open, known.method)  # Only small talk was added.
    codes = dict.fromkeys(code for each in chosen for code in each.piece.identifiers)
    telling = llm.tell(
        list(dict.fromkeys(each.exchange for each in chosen)),
        identifiers=list(codes)[: choosing.MOST_IDENTIFIERS],
        tenant_id=sitting.thread.space.tenant_id,
    )
    return Draft(chosen, telling.text, telling.open, Episode.Method.LLM) if telling.text else None
