"""Has the language model write an episode. It reads only exchanges that are quoted, so that erasure finds its text."""

import re
from collections.abc import Sequence
from uuid import UUID

from django.template.loader import render_to_string
from pydantic import BaseModel

from memory.ai.llm import gateway
from memory.conversations.entities import find_identifiers
from memory.core.markup import element, wrap
from memory.episodes import wording
from memory.language.detection import language_or_script
from memory.language.folding import fold
from memory.language.masking import holds_secret
from memory.language.tokens import count_tokens
from reflection.episodes.exchanges import Exchange
from reflection.episodes.pieces import Piece

# A model counts tokens badly, so it is allowed a little more than it is asked for.
LONGEST_TOKENS = 130
CHARACTERS_SENT = 12_000

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Telling(BaseModel):
    user: str
    assistant: str
    open: bool

    @property
    def text(self) -> str:
        return wording.compose([("user", self.user), ("assistant", self.assistant)])


def tell(exchanges: Sequence[Exchange], *, identifiers: Sequence[str], tenant_id: UUID) -> Telling:
    """The text is blank if the model takes it all for small talk."""
    share = CHARACTERS_SENT // (2 * len(exchanges))
    turns = [
        (role, words)
        for each in exchanges
        for role, side in (("user", each.asked), ("assistant", each.answered))
        if (words := _words(side, [code for code in each.bare if code.message.role == role], share))
    ]
    return gateway.ask_for(
        Telling,
        tenant_id=tenant_id,
        purpose="episode",
        instructions=render_to_string("reflection/episodes/prompt.txt"),
        text=wrap("conversation", [element(role, words) for role, words in turns]),
        check=lambda telling: _check(telling, turns, identifiers),
    )


def _words(side: Sequence[Piece], codes: Sequence[Piece], most: int) -> str:
    words = "\n".join(each.whole for each in side)[:most]
    return "\n".join([words, *[each.text for each in codes if each.text not in words][:10]]).strip()


def _check(telling: Telling, turns: Sequence[tuple[str, str]], identifiers: Sequence[str]) -> None:
    text, told = telling.text, f"{telling.user}\n{telling.assistant}"
    said = "\n".join(words for _role, words in turns)
    if any(code not in text for code in identifiers if code in said):
        raise ValueError("An identifier is missing.")
    if not text:
        return
    if count_tokens(text) > LONGEST_TOKENS:
        raise ValueError("Too long for an episode.")
    if holds_secret(text) or "\ufffd" in text:
        raise ValueError("It holds a secret, or broken text.")
    if any(code not in said for code in find_identifiers(told)) or not _numbers(told) <= _numbers(said):
        raise ValueError("It has an identifier or a number that nobody said.")
    if telling.assistant.strip() and all(role == "user" for role, _words in turns):
        raise ValueError("The assistant said nothing.")
    if language_or_script(told) not in {language_or_script(words) for words in (said, *(turn[1] for turn in turns))}:
        raise ValueError("In another language than the conversation.")


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(fold(text))}
