"""Reads a sitting as exchanges, each a user's message and its replies, and leaves out those that may not be told."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from memory.conversations.models import Message
from memory.episodes import withholding
from memory.episodes.forgetting import gives_away
from memory.identity.models import Space
from memory.language.masking import holds_secret
from memory.language.restatements.restating import Statement
from memory.language.restatements.verbatim import BLANK
from memory.language.sentences import Sentence, split_sentences
from memory.language.tokens import count_tokens
from reflection.episodes import pieces
from reflection.episodes.pieces import Piece
from reflection.extraction import screening
from reflection.extraction.authorship import own_sentences
from reflection.extraction.candidates import Utterance
from reflection.extraction.lexicon import says

FORGETS = 0.6
# "Forget that" and "just kidding" are about the message before, unless there is more to their own.
_LEANING_TOKENS = 14


@dataclass(eq=False)
class Exchange:
    message: Message
    asked: list[Piece] = field(default_factory=list)
    answered: list[Piece] = field(default_factory=list)
    bare: list[Piece] = field(default_factory=list)  # The identifiers of both sides.


def read(space: Space, before: Sequence[Message], messages: Sequence[Message]) -> list[Exchange]:
    """The messages `before` only show whether a role-play is under way."""
    said = [*before, *messages]
    if any(not each.own for each in said):
        return []  # It is talk among people, in which "User" would be no one in particular.
    utterances = [
        Utterance(role=each.role, text=each.content, at=each.at, is_new=place >= len(before))
        for place, each in enumerate(said)
    ]
    earnest = screening.learnable(utterances)
    exchanges: list[Exchange] = []
    current = last = None
    for place, message in list(enumerate(said))[len(before) :]:
        if message.role == Message.Role.USER:
            shown = [each.content for each in said[:place] if each.role != Message.Role.USER]
            exchange = Exchange(message, pieces.of_user(message, earnest.get(place, [])))
            takes_back = _takes_back(exchange)
            if takes_back and last in exchanges and count_tokens(message.content) <= _LEANING_TOKENS:
                exchanges.pop()
            current = last = None
            if not takes_back and _is_earnest(message, earnest.get(place, []), shown):
                exchanges.append(last := exchange)
                exchange.bare += pieces.identifiers_in(message)
                # A reply may repeat a secret or erased words in a form that nothing would know.
                current = None if holds_secret(message.content) or BLANK in message.content else exchange
        elif message.role == Message.Role.ASSISTANT and current:
            current.answered += pieces.of_reply(message)
            current.bare += pieces.identifiers_in(message)
    return _without_barred(space, exchanges, messages)


def _takes_back(exchange: Exchange) -> bool:
    is_off_the_record = any(says("off_the_record", each.text) for each in own_sentences(exchange.message.content))
    return is_off_the_record or any(each.chances["forget"] >= FORGETS for each in exchange.asked)


def _is_earnest(message: Message, kept: list[Sentence], shown: list[str]) -> bool:
    """If screening left out a sentence that is no secret and no copy, it was play or supposition. So is the reply."""
    left_out = (each.text for each in own_sentences(message.content) if each not in kept)
    return all(holds_secret(text) or any(text in earlier for earlier in shown) for text in left_out)


def _without_barred(space: Space, exchanges: list[Exchange], messages: Sequence[Message]) -> list[Exchange]:
    """Leaves out the exchanges for which an episode would be withheld, and their words wherever they are repeated."""
    barred = list(
        withholding.barred_sources({each.round_id for each in messages}).values_list("message__round", "quote")
    )
    wholes = {each: [sentence.text for sentence in split_sentences(each.message.content)][:50] for each in exchanges}
    suppressed = withholding.suppressed_among(space, {text for texts in wholes.values() for text in texts})
    rounds, statement = {round_id for round_id, _quote in barred}, Statement([*(row[1] for row in barred), *suppressed])
    kept = [each for each in exchanges if each.message.round_id not in rounds and suppressed.isdisjoint(wholes[each])]
    for exchange in kept if statement.wordings else ():
        for side in (exchange.asked, exchange.answered, exchange.bare):
            side[:] = [
                each
                for each in side
                if each.message.round_id not in rounds and not gives_away(statement, each.message.role, each.whole)
            ]
    return kept
