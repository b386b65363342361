"""Finds the statements in a user's sentences, each worded so that it stands alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory.ai.encoders.base import threads
from memory.language.detection import UNSPACED_RUN
from memory.language.folding import fold_in_place
from memory.language.masking import holds_secret
from memory.language.sentences import Sentence, join_sentences, split_sentences
from reflection.extraction import referents, screening
from reflection.extraction.authorship import MAX_SENTENCE_LENGTH
from reflection.extraction.candidates import Question, Utterance
from reflection.extraction.classifier import KINDS, Verdict, classify
from reflection.extraction.lexicon import GUARDS, says
from reflection.extraction.referents import Referent
from reflection.reader.inputs import Before
from reflection.reader.labels import FIELDS, MEMORY_KINDS
from reflection.reader.model import Clause, Reader, Reading

# How likely a sentence must be to hold something, to be kept, and to be heard against what is in force.
WORTH_KEEPING, WORTH_HEARING = 0.5, 0.015
# The wording classifier is more often wrong.
_WORTH_KEEPING_UNREAD = 0.75
_WORTH_KEEPING_UNLIKELY, _UNLIKELY_WORDING = 0.95, 0.1
_SURE_OF_CLAUSE = 0.6
_FAINT = 0.25
# The sizes are in bytes, so that they mean about the same in each language.
_SHORT, _LONG, _HEARD = 48, 110, 160
_LONGEST_QUESTION = 300
_JAPANESE_LINK = re.compile("(?<=[でま]す)(?:が|けど|ので)$|(?:なので|だけど|ので|けど)$")


@dataclass(frozen=True, kw_only=True)
class Statement:
    quote: Sentence
    text: str
    words: str  # What the judge is given: the statement with the words around it.
    kind: str
    confidence: float
    is_kept: bool
    is_faint: bool
    leans: bool = False
    question: Question | None = None
    is_about_user: bool = False


@dataclass(frozen=True)
class Found:
    """This is what one message holds, in the order said."""

    statements: list[Statement]
    names: list[str]
    referents: list[Referent]


def find_statements(
    messages: Sequence[Utterance], learnable: dict[int, list[Sentence]], reader: Reader | None
) -> dict[int, Found]:
    """Returns what was found by the index of its message."""

    def of_message(index: int) -> Found:
        return _statements(messages[index].text, learnable[index], _question_before(messages, index), reader)

    found = dict(zip(learnable, threads.map(of_message, learnable), strict=True))
    return {
        index: replace(each, statements=[_with_referent(statement, index, found) for statement in each.statements])
        for index, each in found.items()
    }


def _with_referent(statement: Statement, index: int, found: dict[int, Found]) -> Statement:
    """A name from an earlier message is a source of its own, as a question is."""
    if statement.question or not statement.is_kept or not referents.opens_with_pronoun(statement.text):
        return statement
    start = statement.quote.start + max(statement.quote.text.find(statement.text.rstrip(".")[1:]) - 1, 0)
    if any(each.start < start for each in found[index].referents):
        name = referents.only_one(found[index].referents, before=start)
        return replace(statement, text=f"{name} — {statement.text}") if name else statement
    earlier = found.get(place := index - referents.MESSAGES_BACK)
    if earlier and (name := referents.only_one(earlier.referents)):
        return replace(statement, text=f"{name} — {statement.text}", question=Question(message=place, text=name))
    return statement


def split_memory(text: str, reader: Reader) -> list[str]:
    """Returns each statement of a memory. No sentence is left out, whatever the reader thinks of it."""
    parts: list[str] = []
    for sentence in split_sentences(text) if " — " not in text else ():
        reading = reader.read(sentence.text, Before(parts[-1], by_assistant=False) if parts else None)
        if parts and (reading.leans or reading.worth < WORTH_KEEPING):
            parts[-1] = join_sentences([parts[-1], sentence.text])
        elif len(reading.clauses) > 1:
            parts += [_wording(sentence, clause) for clause in reading.clauses]
        else:
            parts.append(sentence.text)
    return parts if len(parts) > 1 else [text]


def _statements(text: str, sentences: list[Sentence], asked: Question | None, reader: Reader | None) -> Found:
    found: list[Statement] = []
    names: list[str] = []
    beings: list[Referent] = []
    anchor: Sentence | None = None  # The last sentence that stood alone.
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=True):
        before = Before(anchor.text, False) if anchor else Before(asked.text, True) if asked else None
        verdict = classify(sentence.text)
        reading = _read(sentence.text, verdict, before, reader)
        if reading.sorts["pretend"] > 0.5:
            break
        names += [each.name for each in reading.named if each.name]
        beings += referents.referents_in(sentence, reading.named)
        is_kept = reading.worth >= (_least_worth(sentence.text, reading, verdict) if reader else _WORTH_KEEPING_UNREAD)
        own = list(_own_statements(sentence, reading, is_kept)) if reading.worth >= WORTH_HEARING else []
        is_kept = any(each.is_kept for each in own)
        if own and reading.leans and anchor:
            _lean_on(anchor, own, found, text)
        elif own and reading.leans and asked and (screening.is_question(asked.text) or own[0].kind == "decision"):
            own = [_answering(asked, each) for each in own]
        elif reading.leans:
            own = [replace(each, is_kept=False) for each in own]
        if (
            found
            and not is_kept
            and len((words := join_sentences([found[-1].words, sentence.text])).encode()) <= _HEARD
        ):
            # "Jumped ship to Apple" is plainer with "Where is the back button?" after it.
            found[-1] = replace(found[-1], words=words)
        found += own
        # An exclamation doesn't come between a question and its answer.
        if not (is_kept and reading.leans and anchor) and (is_kept or len(sentence.text.encode()) > _SHORT / 2):
            anchor = Sentence(own[0].text, -1) if own and own[0].question else sentence
        is_request = reading.sort == "request" or screening.is_question(sentence.text)
        if is_request and following and _takes_material(sentence.text, gap=text[sentence.end : following.start]):
            break
    return Found(found, names, beings)


def _least_worth(sentence: str, reading: Reading, verdict: Verdict) -> float:
    """More is asked of the reader within a question, and where the wording speaks against it."""
    is_unlikely = screening.is_question(sentence) or (verdict.is_familiar and verdict.worth < _UNLIKELY_WORDING)
    return _WORTH_KEEPING_UNLIKELY if is_unlikely and not reading.leans else WORTH_KEEPING


def _read(sentence: str, verdict: Verdict, before: Before | None, reader: Reader | None) -> Reading:
    size = len(sentence.encode())
    may_answer = before is not None and size <= _SHORT and screening.is_question(before.text)
    if reader is None or (verdict.rules_out and not may_answer):
        return _by_wording(sentence, verdict, is_ruled_out=reader is not None)
    # A long sentence seldom needs what came before, and reading that takes time.
    return reader.read(sentence, before if size <= _LONG else None)


def _by_wording(sentence: str, verdict: Verdict, *, is_ruled_out: bool) -> Reading:
    asks = screening.is_question(sentence) or screening.is_command(sentence)
    worth = 0 if asks or is_ruled_out else verdict.worth
    leans = verdict.label in MEMORY_KINDS and says("refers_back", sentence)
    sorts = {"keep": 0 if leans else worth, "leans": worth if leans else 0, "pretend": verdict.chances["pretend"]}
    sorts |= {"request": 1 if asks else verdict.chances["request"], "chat": verdict.chances["chat"]}
    start = 0
    while (filler := GUARDS["filler"].match(fold_in_place(sentence[start:]))) and sentence[start + filler.end() :]:
        start = len(sentence) - len(sentence[start + filler.end() :].lstrip(" ,"))
    kinds = {kind: verdict.chances[kind] / max(verdict.worth, 1e-9) for kind in KINDS}
    return Reading(sorts, (Clause(start, len(sentence), kinds),))


def _own_statements(sentence: Sentence, reading: Reading, is_kept: bool) -> Iterator[Statement]:
    # Where the reader sees no statement, it can't be trusted to say where one begins or ends.
    sure = [each for each in reading.clauses if is_kept and each.sureness >= _SURE_OF_CLAUSE]
    # Passing news isn't stored, so it is heard with the words around it.
    sure = [each for each in sure if each.kind != "news"] or [
        replace(each, end=len(sentence.text)) for each in sure[:1]
    ]
    clauses = sure or [
        replace(each, start=each.start if each.sureness >= _SURE_OF_CLAUSE else 0, end=len(sentence.text))
        for each in reading.clauses[:1]
    ]
    is_whole = len(clauses) == 1 and not screening.is_question(sentence.text)
    edges = [0, *(each.end for each in clauses[:-1]), len(sentence.text)]
    for clause, start, end in zip(clauses, edges, edges[1:], strict=False):
        # Which kind of memory or of signal it is matters less than that it is one.
        family = [kind for kind in KINDS if (kind in MEMORY_KINDS) == (clause.kind in MEMORY_KINDS)]
        fitting = sum(clause.kinds[kind] for kind in family) if clause.kind in KINDS else clause.kinds[clause.kind]
        text = _wording(sentence, clause)
        yield Statement(
            quote=sentence if is_whole else _part(sentence, clause),
            text=text,
            words=text if clause.subject else sentence.text[start:end].lstrip(",;，、； "),
            kind=clause.kind,
            confidence=round(min(reading.worth, (1 + clause.sureness) / 2) * (1 + fitting) / 2, 2),
            is_kept=bool(sure),
            is_faint=reading.worth < _FAINT,
            leans=reading.leans,
            is_about_user=any(words in text for name, words in reading.values.items() if name in FIELDS),
        )


def _lean_on(anchor: Sentence, own: list[Statement], found: list[Statement], text: str) -> None:
    """Each of a sentence's statements takes in the sentence that it needs, and the first one replaces that."""
    last = found[-1] if found and found[-1].quote == anchor else None
    lead = last.text if last else anchor.text
    question = found[-1].question if found and anchor.start < 0 else None
    for place, each in enumerate(own):
        own[place] = replace(each, text=_joined(lead, each.text), words=_joined(lead, each.words), question=question)
    first = own[0]
    is_next = anchor.start >= 0 and not text[anchor.end : first.quote.start].strip(" ")
    is_alike = last is None or (last.kind in MEMORY_KINDS) == (first.kind in MEMORY_KINDS)
    if is_next and is_alike and first.is_kept and first.kind in KINDS:
        own[0] = replace(first, quote=Sentence(text[anchor.start : first.quote.end], anchor.start))
        if last:
            own[0] = replace(own[0], confidence=max(first.confidence, found.pop().confidence))


def _joined(lead: str, text: str) -> str:
    return join_sentences([lead if not lead[-1].isalnum() else f"{lead}.", text])


def _answering(asked: Question, answer: Statement) -> Statement:
    """A proposal may come just before a short "Shall we?". Any other answer needs only the question."""
    if answer.kind != "decision":
        asked = replace(asked, text=split_sentences(asked.text)[-1].text)
    lead = " ".join(asked.text.split())
    return replace(answer, text=f"{lead} — {answer.text}", words=f"{lead} — {answer.words}", question=asked)


def _question_before(messages: Sequence[Utterance], index: int) -> Question | None:
    """Finds the other party's last question, or failing that their last sentence."""
    place = next((each for each in range(index - 1, -1, -1) if messages[each].role in ("user", "assistant")), None)
    if place is None or (messages[place].role, messages[place].speaker) == ("user", messages[index].speaker):
        return None
    end = messages[place].text[-MAX_SENTENCE_LENGTH:]
    if not (sentences := split_sentences(end)[-4:]):
        return None
    questions = [number for number, each in enumerate(sentences) if screening.is_question(each.text)]
    last = questions[-1] if questions else len(sentences) - 1
    first = last - 1 if last and len(sentences[last].text.encode()) < _SHORT else last
    for start in (sentences[first].start, sentences[last].start):
        if len(text := end[start : sentences[last].end]) <= _LONGEST_QUESTION and not holds_secret(text):
            return Question(message=place, text=text)
    return None


def _takes_material(request: str, *, gap: str) -> bool:
    """Tells whether the rest of the message is the input of this request. After a question, it takes a blank line."""
    is_set_apart = gap.count("\n") > screening.is_question(request)
    return is_set_apart or says("points_at_text", request) or bool(re.search(r"[:：](?!\d)", request))


def _part(sentence: Sentence, clause: Clause) -> Sentence:
    """The last clause keeps the sentence's stop."""
    return sentence.part(clause.start, clause.end if sentence.text[clause.end :].strip(".!。！") else None)


def _wording(sentence: Sentence, clause: Clause) -> str:
    text = _JAPANESE_LINK.sub("", " ".join(_part(sentence, clause).text.split())) or sentence.text
    if (subject := clause.subject) and not referents.opens_with_pronoun(text):
        text = f"{subject}{'' if UNSPACED_RUN.search(subject[-1] + text[0]) else ' '}{text}"
    return text[0].upper() + text[1:] if clause.start and text.partition(" ")[0].islower() else text
