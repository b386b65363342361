"""The built-in summary is a round's own sentences, chosen to keep its entities and numbers. It adds no words."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory.conversations.models import Message
from memory.language.sentences import GAP_UNLESS_LOWER_CASE
from memory.language.terms import keywords
from memory.language.tokens import count_tokens

QUESTION_TOKENS = 50
ANSWER_TOKENS = 70
LEFTOVER_TOKENS = 60
CHARACTERS_READ = 20_000

_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|(?<=[，、；：])")
_WORD = re.compile(r"\s*(?:[!-~]{1,40}|\S)")
_LAYOUT = re.compile(r"^[ \t]*(?:```\w*|[-|: ]{3,}$|#{1,6} |[-*•] |\d{1,2}[.)] )|\*\*", re.MULTILINE)
_NUMBER = re.compile(r"(?<![A-Za-z_\d])[-$€£¥￥]?\d+(?:[.,:/-]\d+)*[%％万亿億千元円年月日件个個人]*")


@dataclass(frozen=True)
class _Sentence:
    place: int
    text: str
    tokens: int
    facts: frozenset[str]
    words: frozenset[str]


def summarise_round(messages: Sequence[Message], entities: Sequence[str]) -> str:
    def said_by(role: str) -> str:
        return "\n".join(message.content for message in messages if message.role == role).strip()

    calls = "\n".join(f"{call['name']} {call['arguments']}" for message in messages for call in message.tool_calls)
    summary = summarise(said_by(Message.Role.USER), said_by(Message.Role.ASSISTANT) or calls, entities)
    # A round of only system text or tool output has nothing to tell, and is still done with.
    return summary or "…"


def summarise(question: str, answer: str, entities: Sequence[str]) -> str:
    """The summary reads "question → answer [entities and numbers that the chosen sentences lack]"."""
    question, answer = (_LAYOUT.sub("", text[:CHARACTERS_READ]) for text in (question, answer))
    facts = list(dict.fromkeys([*entities, *_NUMBER.findall(question), *_NUMBER.findall(answer)]))
    asked = _extract(question, entities, QUESTION_TOKENS, topic=answer)
    summary = " → ".join(filter(None, [asked, _extract(answer, entities, ANSWER_TOKENS, topic=question)]))
    kept = _facts(summary, entities)
    leftovers = _within([f"{fact}; " for fact in facts if fact not in kept], LEFTOVER_TOKENS).removesuffix("; ")
    return f"{summary} [{leftovers}]".strip() if leftovers else summary


def _extract(text: str, entities: Sequence[str], budget: int, *, topic: str) -> str:
    """Takes sentences while they add a fact, or a word that the other side of the round also uses."""
    sentences = [
        _Sentence(place, piece, count_tokens(piece), _facts(piece, entities), frozenset(keywords(piece)))
        for place, piece in enumerate(_pieces(text, budget))
    ]
    if sum(sentence.tokens for sentence in sentences) <= budget:
        return " ".join(sentence.text for sentence in sentences)
    chosen: list[_Sentence] = []
    unsaid_facts, unsaid_words = set().union(*(sentence.facts for sentence in sentences)), set(keywords(topic))

    def gain(sentence: _Sentence) -> float:
        asks = 1 if sentence.text.endswith(("?", "？")) and not chosen else 0
        shared = len(sentence.words & unsaid_words) / math.sqrt(1 + len(sentence.words))
        return min(len(sentence.facts & unsaid_facts), 3) + shared + asks

    while fitting := [sentence for sentence in sentences if sentence.tokens <= budget and sentence not in chosen]:
        # With nothing else to go by, an early sentence with some substance beats "Sure!".
        best = max(fitting, key=lambda sentence: (gain(sentence), min(sentence.tokens, 8), -sentence.place))
        if chosen and not gain(best):
            break
        chosen.append(best)
        budget -= best.tokens
        unsaid_facts -= best.facts
        unsaid_words -= best.words
    return _joined(sorted(chosen, key=lambda sentence: sentence.place))


def _pieces(text: str, budget: int) -> Iterator[str]:
    """Yields sentences. One that is too long for the budget is split into clauses, and a clause too long is cut."""
    for sentence in filter(None, (" ".join(line.split()) for line in GAP_UNLESS_LOWER_CASE.split(text))):
        clauses = [sentence] if count_tokens(sentence) <= budget else _CLAUSE_END.split(sentence)
        for clause in filter(None, clauses):
            yield clause if count_tokens(clause) <= budget else f"{_within(_WORD.findall(clause), budget - 2)}…"


def _facts(text: str, entities: Sequence[str]) -> frozenset[str]:
    folded = text.casefold()
    return frozenset([*(entity for entity in entities if entity.casefold() in folded), *_NUMBER.findall(text)])


def _within(parts: Sequence[str], budget: int) -> str:
    """Joins as many of the first parts as fit."""
    text = ""
    for part in parts:
        if count_tokens(text + part) > budget:
            break
        text += part
    return text


def _joined(sentences: Sequence[_Sentence]) -> str:
    """An ellipsis shows where something was left out between two sentences."""
    places = {sentence.place for sentence in sentences}
    return " ".join(
        sentence.text if number == 0 or sentence.place - 1 in places else f"… {sentence.text}"
        for number, sentence in enumerate(sentences)
    )
