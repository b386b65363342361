"""Reads what a turn does: say yes, refuse, put off, take back, propose, try or report. In doubt, it is not a yes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from contexts.evidence.candidates import Candidate, Nature, Turn
from contexts.evidence.cues import cut_at, plain, replace, says, topic_terms
from memory.language.sentences import FOLDED_SENTENCE
from memory.language.terms import terms
from reflection.extraction.authorship import own_sentences

SURE, PROBABLE, DOUBTFUL, NONE = 0.92, 0.7, 0.2, 0.02

_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|「[^」]*」|『[^』]*』|`[^`]*`|(?<!\w)['‘][^'‘’]+['’](?!\w)")
_CLAUSE_END = re.compile(r"[,;:、—–.!。~]+| - |(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])")
_CONTENT_WORD = re.compile(r"[a-z0-9]+|[一-鿿]+|[ァ-ー]+")
# A bare "OK" in front of a longer text is a way to begin, not an answer.
_SHORT_ANSWER_TERMS = 5


@dataclass(frozen=True)
class Stance:
    nature: Nature = Nature.UNKNOWN
    confirmation: float = NONE
    reversal: float = NONE
    refuses: bool = False
    defers: bool = False
    rehearses: bool = False
    corrects: bool = False

    @property
    def answers(self) -> bool:
        return self.nature == Nature.DECISION or self.defers


def stance_of(candidate: Candidate) -> Stance:
    # The middle of a long message may be the middle of something pasted.
    if candidate.role == "user" and candidate.start:
        return _read_other(candidate.excerpt, None)
    if candidate.role == "user" or candidate.may_confirm:
        return read_user(candidate.excerpt, candidate.before)
    return _read_other(candidate.excerpt, candidate.role)


def read_user(text: str, before: Sequence[Turn] = ()) -> Stance:
    """`before` holds the turns that lead up to it, oldest first."""
    sentences = _own_sentences(text)
    stated = [sentence for sentence in sentences if not says("question", sentence) and not says("reported", sentence)]
    whole = " ".join(stated)
    rehearses = _only_rehearses(" ".join(sentences))
    defers = says("defers", whole) or says("only_if", " ".join(sentences))
    firm = [sentence for sentence in stated if not says("condition", sentence) and not says("hedge", sentence)]
    clauses = [clause for sentence in firm for clause in _clauses(sentence)]
    refuses = any(says("refuses", clause) for clause in clauses)
    asked = _asked(before)
    yes = NONE if refuses or defers else _yes(clauses, sentences, asked, has_context=bool(before))
    if yes < SURE and _forbids(clauses, before):
        refuses, yes = True, NONE
    # "Could you cancel it?" is no question.
    requests = [replace("polite_request", line).strip(" ?") for line in sentences if says("polite_request", line)]
    clauses += [clause for request in requests for clause in _clauses(request)]
    reversal = _reversal(clauses, withholds=refuses or defers, says_yes=yes >= PROBABLE, before=before)
    if yes >= PROBABLE and (rehearses or (_offers_less(asked) and not says("for_real", whole))):
        return Stance(Nature.DECISION, DOUBTFUL, reversal, rehearses=True)
    if says("takes_back", whole) and reversal == SURE and not says("after_all", whole):
        yes = NONE
    defers |= any(says("condition", line) and (says("yes", line) or says("assent", line)) for line in stated)
    decides = refuses or max(yes, reversal) >= PROBABLE or any(says("decided", clause) for clause in clauses)
    nature = Nature.DECISION if decides else Nature.UNKNOWN if defers else _nature(plain(text), None)
    return Stance(nature, yes, reversal, refuses, defers, rehearses, says("corrects", whole))


def _own_sentences(text: str) -> tuple[str, ...]:
    """Returns the user's sentences folded, without what was pasted or quoted, and with idioms made plain."""
    unquoted = _QUOTED.sub(" ", replace("user_label", plain(text), "").lstrip(": "))
    evened = replace("means_yes", cut_at("pasted", unquoted), " okay, ")
    own = replace("aside", "\n".join(sentence.text for sentence in own_sentences(evened)))
    # In "Legal says it is fine, so go ahead" the conclusion is the user's own.
    parts = (replace("therefore", line, ". ") if _is_hearsay(line) else line for line in FOLDED_SENTENCE.findall(own))
    return tuple(sentence.strip() for part in parts for sentence in FOLDED_SENTENCE.findall(part) if sentence.strip())


def _is_hearsay(sentence: str) -> bool:
    return says("reported", sentence) and not says("condition", sentence)


def _clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(sentence) if clause.strip()]


def _only_rehearses(text: str) -> bool:
    return says("rehearsal", replace("past_rehearsal", text)) and (
        says("not_for_real", text) or not says("for_real", text)
    )


def _asked(before: Sequence[Turn]) -> str:
    """Returns the turn that a reply answers, if it asks for leave or proposes something."""
    for turn in reversed(before):
        if turn.role != "tool":
            text = plain(turn.text)
            return text if says("asks_leave", text) or says("proposes", text) else ""
    return ""


def _offers_less(asked: str) -> bool:
    """Tells whether only a trial or a draft is on offer, in which case a yes reaches no further."""
    sentences = FOLDED_SENTENCE.findall(asked)
    requests = [place for place, sentence in enumerate(sentences) if says("asks_leave", sentence)]
    if not requests:
        return _only_rehearses(asked)
    offer = sentences[requests[-1]]
    if requests[-1] and not topic_terms(replace("yes", replace("asks_leave", offer))):
        offer = f"{sentences[requests[-1] - 1]} {offer}"
    return _only_rehearses(offer) or says("offers_draft", offer)


def _forbids(clauses: Sequence[str], before: Sequence[Turn]) -> bool:
    """A clause such as "Don't move the invoices" refuses when the turns before were about that."""
    earlier = topic_terms(" ".join(turn.text for turn in before))
    return any(says("forbids", clause) and topic_terms(clause) & earlier for clause in clauses)


def _yes(clauses: Sequence[str], sentences: Sequence[str], asked: str, *, has_context: bool) -> float:
    positive = [clause for clause in clauses if not says("negation", clause) and not says("asks_for_less", clause)]
    wants_less = any(says("asks_for_less", sentence) for sentence in sentences)
    if any(says("yes", clause) for clause in positive):
        return DOUBTFUL if wants_less and not says("for_real", " ".join(sentences)) else SURE
    if wants_less or any(says(cue, line) for line in sentences for cue in ("question", "condition", "hedge")):
        return NONE
    assents = any(says("assent", clause) for clause in positive)
    orders = [clause for clause in positive if says("order", clause) and not says("forbids", clause)]
    if asked and any(_echoes(order, asked) for order in orders):
        return SURE
    if not assents or any(says(cue, " ".join(sentences)) for cue in ("but", "acknowledges")):
        return NONE
    if orders and not asked:
        return PROBABLE if not has_context else DOUBTFUL
    is_short = len(topic_terms(" ".join(sentences))) <= _SHORT_ANSWER_TERMS
    is_plain_yes = any(says("plain_yes", clause) for clause in positive)
    if asked and says("asks_leave", asked) and ((is_short and not orders) or is_plain_yes):
        return SURE if is_plain_yes else PROBABLE
    return PROBABLE if is_plain_yes and is_short and (asked or not has_context) else DOUBTFUL


def _echoes(order: str, asked: str) -> bool:
    """Tells whether the order's verb was proposed. One character is enough of a Chinese or Japanese verb."""
    words = _CONTENT_WORD.findall(replace("courtesy", order, "" if not order.isascii() else " "))
    if not words:
        return True
    if words[0].isascii() and order.isascii():
        is_bare = not topic_terms(replace("pro_form", " ".join(words[1:]))) and not says("undoes", order)
        return is_bare or bool(set(terms(words[0])) & set(terms(asked)))
    # A Japanese verb comes last. A Chinese clause is one run, with its verb anywhere.
    verb = words[-1]
    return bool(topic_terms(verb) & topic_terms(asked)) or verb[0] in asked or (len(verb) <= 3 and verb[-1] in asked)


def _reversal(clauses: Sequence[str], *, withholds: bool, says_yes: bool, before: Sequence[Turn]) -> float:
    if any(says("takes_back", clause) and not says("keeps", clause) for clause in clauses):
        return SURE
    undoes = not says_yes and any(says("undoes", clause) and not says("negation", clause) for clause in clauses)
    if not (undoes or withholds):
        return NONE
    if _said_yes(before):
        return SURE if undoes else PROBABLE
    # In answer to a proposal, "cancel it" undoes nothing.
    if _asked(before):
        return DOUBTFUL
    return PROBABLE if undoes or says("corrects", " ".join(clauses)) else DOUBTFUL


def _said_yes(before: Sequence[Turn]) -> bool:
    return any(
        turn.role == "user" and read_user(turn.text, before[:place][-1:]).confirmation >= PROBABLE
        for place, turn in enumerate(before)
    )


def _read_other(text: str, role: str | None) -> Stance:
    """An assistant or a note may tell of a reversal. A tool's text could have been written by anyone."""
    said = plain(text)
    tells = role != "tool" and any(
        says("undone", sentence) and not any(says(cue, sentence) for cue in ("negation", "condition", "question"))
        for sentence in FOLDED_SENTENCE.findall(said)
    )
    nature = _nature(said, role)
    return Stance(
        nature,
        reversal=PROBABLE if tells and nature != Nature.PROPOSAL else NONE,
        rehearses=says("rehearsal", said),
        corrects=role is None and says("corrects", said),
    )


def _nature(said: str, role: str | None) -> Nature:
    if role == "tool":
        return Nature.ATTEMPT if says("rehearsal", said) else Nature.OBSERVATION
    if says("asks_leave", said):
        return Nature.PROPOSAL
    if says("past_rehearsal", said) or says("tried", said):
        return Nature.ATTEMPT
    if says("proposes", said):
        return Nature.PROPOSAL
    if role is None and says("decided", said) and not says("question", said):
        return Nature.DECISION
    return Nature.OBSERVATION if says("reports", said) and not says("question", said) else Nature.UNKNOWN
