"""Extracts with no language model: the classifier judges each of the user's own sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory.language.folding import fold_in_place
from memory.language.sentences import Sentence
from reflection.extraction import screening
from reflection.extraction.authorship import MAX_SENTENCE_LENGTH
from reflection.extraction.candidates import (
    BUILT_IN,
    CONFIDENT,
    MEMORY_KINDS,
    Brief,
    Extraction,
    MemoryCandidate,
    SignalCandidate,
    Utterance,
)
from reflection.extraction.classifier import Verdict, classify
from reflection.extraction.encoder import Encoder
from reflection.extraction.lexicon import GUARDS, says, severity_of

# How likely a sentence must be to hold something.
WORTH_KEEPING = 0.65
# A sentence beside a task is often part of the task. Without the encoder, the classifier is more often wrong.
WORTH_KEEPING_IN_DOUBT = 0.75
# People talking to each other mostly make small talk, so both the worth and the kind must be clear.
CONFIDENCE_AMONG_PEOPLE = 0.8
_SURE = 0.8
_NEEDS_REVIEW = CONFIDENT - 0.05
_JAPANESE_LINK = re.compile("(?<=[でま]す)(?:が|けど|ので)$|(?:なので|だけど|ので|けど)$")


@dataclass(frozen=True)
class _Finding:
    sentence: Sentence
    kind: str
    confidence: float


def extract(messages: Sequence[Utterance], brief: Brief, encoder: Encoder | None) -> Extraction:
    memories, signals = [], []
    among_people = len({message.speaker for message in messages if message.role == "user" and message.speaker}) > 1
    for index, sentences in screening.learnable(messages).items():
        message = messages[index]
        said_at = message.at.astimezone(brief.zone)
        for finding in _findings(message.text, sentences, encoder):
            if among_people and finding.confidence < CONFIDENCE_AMONG_PEOPLE:
                continue
            kind, quote, confidence = finding.kind, finding.sentence.text, round(finding.confidence, 2)
            text = _wording(quote)
            if kind in brief.kinds:
                severity = severity_of(quote) if kind == "lesson" else ""
                memories.append(
                    MemoryCandidate(
                        kind=kind, text=text, quote=quote, message=index, confidence=confidence, severity=severity
                    )
                )
            if kind in MEMORY_KINDS and kind != "commitment":
                continue
            due = screening.due_date(quote, said_at)
            if kind == "commitment" and due:
                kind = "deadline"
            if kind in brief.signal_kinds and not screening.is_over(kind, quote, said_at):
                signals.append(
                    SignalCandidate(kind=kind, text=text, quote=quote, message=index, confidence=confidence, due=due)
                )
    return Extraction(method=BUILT_IN, memories=tuple(memories), signals=tuple(signals))


def guess_kind(text: str) -> str:
    """Returns the likeliest kind for a memory that was written without one."""
    verdict = classify(text[:MAX_SENTENCE_LENGTH], None)
    return verdict.label if verdict.label in MEMORY_KINDS else "fact"


def _findings(text: str, sentences: list[Sentence], encoder: Encoder | None) -> list[_Finding]:
    judged: list[tuple[Sentence, Verdict]] = []
    in_task = False
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=True):
        is_question = screening.is_question(sentence.text)
        asks = is_question or screening.is_command(sentence.text)
        verdict = None if asks else classify(_wording(sentence.text), encoder)
        if verdict and verdict.chances["pretend"] > 0.5:
            break
        if verdict and (verdict.label != "request" or verdict.worth >= WORTH_KEEPING):
            judged += _clauses(sentence, verdict, encoder)
            continue
        in_task = in_task or not is_question
        if lead := _lead_up(sentence):
            judged.append((lead, classify(_wording(lead.text), encoder)))
        if following and _takes_material(sentence.text, gap=text[sentence.end : following.start]):
            break
    return _kept(text, judged, WORTH_KEEPING_IN_DOUBT if in_task or not encoder else WORTH_KEEPING)


def _takes_material(request: str, *, gap: str) -> bool:
    """Tells whether the rest of the message is the input of this request. After a question, it takes a blank line."""
    is_set_apart = gap.count("\n") > screening.is_question(request)
    return is_set_apart or says("points_at_text", request) or bool(re.search(r"[:：](?!\d)", request))


def _lead_up(request: Sentence) -> Sentence | None:
    """Finds the statement before a request, as in "I'm vegan, so what can I cook?"."""
    asking = GUARDS["starts_asking"].search(fold_in_place(request.text))
    return request.part(0, asking.start()) if asking and asking.start() > 3 else None


def _clauses(sentence: Sentence, verdict: Verdict, encoder: Encoder | None) -> list[tuple[Sentence, Verdict]]:
    """Two statements of different kinds in one sentence are kept apart. A lesson needs both of its halves."""
    joint = GUARDS["joint"].search(fold_in_place(sentence.text))
    if joint and verdict.worth >= WORTH_KEEPING and verdict.kind != "lesson":
        halves = sentence.part(0, joint.start()), sentence.part(joint.end())
        judged = [(half, classify(_wording(half.text), encoder)) for half in halves]
        if len({each.kind for _, each in judged if each.chances[each.kind] >= _SURE}) == 2:
            return judged
    return [(sentence, verdict)]


def _kept(text: str, judged: list[tuple[Sentence, Verdict]], threshold: float) -> list[_Finding]:
    kept: list[_Finding] = []
    for place, (sentence, verdict) in enumerate(judged):
        if verdict.worth < threshold:
            continue
        # Halfway between "it holds something" and "it is of this very kind".
        finding = _Finding(sentence, verdict.kind, (verdict.worth + verdict.chances[verdict.kind]) / 2)
        if finding.kind in MEMORY_KINDS and says("refers_back", _wording(sentence.text)):
            # "She is a vet" takes in the sentence before it. Failing that, it waits for a person.
            before = judged[place - 1][0] if place else None
            if before is None and says("about_someone", sentence.text):
                continue
            if before is None or text[before.end : sentence.start].strip(" "):
                finding = replace(finding, confidence=min(finding.confidence, _NEEDS_REVIEW))
            else:
                if kept and kept[-1].sentence.end == before.end and kept[-1].kind in MEMORY_KINDS:
                    before = (finding := kept.pop()).sentence
                finding = replace(finding, sentence=Sentence(text[before.start : sentence.end], before.start))
        kept.append(finding)
    return kept


def _wording(quote: str) -> str:
    """Drops the quote's opening filler, and the link to a clause that was cut off."""
    text = " ".join(quote.split())
    while (filler := GUARDS["filler"].match(fold_in_place(text))) and text[filler.end() :].strip():
        text = text[filler.end() :].lstrip(" ,")
    text = _JAPANESE_LINK.sub("", text)
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() and not quote.startswith(text) else text
