"""Extracts with the language model, and checks its claims against what the user said."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.template.loader import render_to_string
from pydantic import BaseModel, Field

from memory.ai.llm import gateway
from memory.language.detection import language_of
from memory.language.masking import holds_secret, mask_secrets
from memory.language.sentences import Sentence
from reflection.extraction import screening
from reflection.extraction.candidates import (
    LANGUAGE_MODEL,
    Brief,
    Extraction,
    MemoryCandidate,
    SignalCandidate,
    Utterance,
)
from reflection.extraction.lexicon import severity_of

BATCH_CHARACTERS = 12_000
BATCH_MESSAGES = 40
ASSISTANT_CHARACTERS = 1_000
_LONGEST_TEXT = 1_000
_NUMBER = re.compile(r"\d+")


class Claim(BaseModel):
    kind: str
    text: str
    quote: str
    message: int
    confidence: float = Field(ge=0, le=1)


class MemoryClaim(Claim):
    severe: bool = False
    restates: int | None = None
    supersedes: int | None = None


class Findings(BaseModel):
    memories: list[MemoryClaim]
    signals: list[Claim]


@dataclass(frozen=True)
class _Shown:
    """The model sees this much of a message. Of a user's, it sees only the sentences that may be learned from."""

    index: int
    message: Utterance
    text: str
    sentences: Sequence[Sentence] = ()


def extract(messages: Sequence[Utterance], brief: Brief, *, tenant_id: UUID) -> Extraction:
    instructions = render_to_string("reflection/extraction/prompt.txt", {"brief": brief})
    memories: list[MemoryCandidate] = []
    signals: list[SignalCandidate] = []
    for batch in _batches(messages):
        findings = gateway.ask_for(
            Findings, tenant_id=tenant_id, purpose="extract", instructions=instructions, text=_as_data(batch, brief)
        )
        memories += filter(None, (_memory(claim, batch, brief) for claim in findings.memories))
        signals += filter(None, (_signal(claim, batch, brief) for claim in findings.signals))
    return Extraction(
        method=LANGUAGE_MODEL, memories=tuple(dict.fromkeys(memories)), signals=tuple(dict.fromkeys(signals))
    )


def _batches(messages: Sequence[Utterance]) -> Iterator[list[_Shown]]:
    """Each user's message goes in one batch with the assistant's message that it answers."""
    batch: list[_Shown] = []
    for index, sentences in screening.learnable(messages).items():
        exchange = [_Shown(index, messages[index], " ".join(each.text for each in sentences), sentences)]
        if index and (answered := messages[index - 1]).role == "assistant":
            exchange.insert(0, _Shown(index - 1, answered, mask_secrets(answered.text)[-ASSISTANT_CHARACTERS:]))
        size = sum(len(shown.text) for shown in (*batch, *exchange))
        if batch and (size > BATCH_CHARACTERS or len(batch) >= BATCH_MESSAGES):
            yield batch
            batch = []
        batch += exchange
    if batch:
        yield batch


def _as_data(batch: list[_Shown], brief: Brief) -> str:
    messages = [
        {
            "number": shown.index,
            "role": shown.message.role,
            "speaker": shown.message.speaker,
            "at": shown.message.at.astimezone(brief.zone).isoformat(timespec="minutes"),
            "text": shown.text,
        }
        for shown in batch
    ]
    known = [{"number": number, "kind": each.kind, "text": each.text} for number, each in enumerate(brief.related)]
    fields = {"profile_fields": brief.fields} if brief.fields else {}
    return json.dumps({"purpose": brief.purpose, **fields, "known": known, "messages": messages}, ensure_ascii=False)


def _memory(claim: MemoryClaim, batch: list[_Shown], brief: Brief) -> MemoryCandidate | None:
    source = _source(claim, batch)
    if source is None or claim.kind not in brief.kinds:
        return None
    known = {number: each.id for number, each in enumerate(brief.related)}
    severity = "high" if claim.severe else severity_of(claim.quote)
    return MemoryCandidate(
        kind=claim.kind,
        text=_text(claim, batch),
        quote=claim.quote.strip(),
        message=source.index,
        confidence=claim.confidence,
        severity=severity if claim.kind == "lesson" else "",
        restates=None if claim.restates is None else known.get(claim.restates),
        supersedes=None if claim.supersedes in (None, claim.restates) else known.get(claim.supersedes),
    )


def _signal(claim: Claim, batch: list[_Shown], brief: Brief) -> SignalCandidate | None:
    source = _source(claim, batch)
    if source is None or claim.kind not in brief.signal_kinds:
        return None
    quote, said_at = claim.quote.strip(), source.message.at.astimezone(brief.zone)
    if screening.is_over(claim.kind, quote, said_at):
        return None
    return SignalCandidate(
        kind=claim.kind,
        text=_text(claim, batch),
        quote=quote,
        message=source.index,
        confidence=claim.confidence,
        due=screening.due_date(quote, said_at),
    )


def _source(claim: Claim, batch: list[_Shown]) -> _Shown | None:
    """Finds the user's message that holds the quote. Models miscount, so the number only breaks a tie."""
    quote = claim.quote.strip()
    if sum(map(str.isalnum, quote)) < 2:
        return None
    holding = [
        shown
        for shown in batch
        if shown.sentences and quote in shown.message.text and _unspaced(quote) in _unspaced(shown.text)
    ]
    return min(holding, key=lambda shown: shown.index != claim.message, default=None)


def _text(claim: Claim, batch: list[_Shown]) -> str:
    """Falls back on the quote when the model's wording changes the language, or adds a number or a secret."""
    text = " ".join(claim.text.split())
    said = {number for shown in batch for number in _NUMBER.findall(shown.text)}
    keeps_language = language_of(text, by="presence") == language_of(claim.quote, by="presence")
    is_faithful = keeps_language and said.issuperset(_NUMBER.findall(text))
    return text if 0 < len(text) <= _LONGEST_TEXT and is_faithful and not holds_secret(text) else claim.quote.strip()


def _unspaced(text: str) -> str:
    return "".join(text.split())
