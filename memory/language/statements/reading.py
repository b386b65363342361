"""Reads a statement into clauses and claims, with the keys under which it is filed and sought."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from memory.language.detection import language_of
from memory.language.statements import claims
from memory.language.statements.claims import ANYTHING, SELF, Claim, Tone
from memory.language.statements.rules import Language, Words, load_language, normalise, plain_words, stems

# Anything longer says several things, and is compared only as a whole.
LONGEST_JUDGED = 400
LONGEST_SHORTENED = 30
BIOGRAPHICAL = ("home", "employer", "job", "name", "nickname", "likes", "prefers", "allergy")
_SAID_MANY_WAYS = ("home", "employer", "job", "name", "nickname", "likes", "allergy")


@dataclass(frozen=True)
class Clause:
    words: Words
    claims: tuple[Claim, ...]
    weighs: bool  # It would be missed if the memory were ended for the sake of another clause.
    is_bare: bool  # Its claim is all that it says.


@dataclass(frozen=True, kw_only=True)
class Statement:
    clauses: tuple[Clause, ...]
    twin_keys: tuple[str, ...]  # A memory that is filed under one of these says the same.
    rival_keys: tuple[str, ...]  # A memory that is filed under one of these may conflict.
    filed_under: tuple[str, ...]
    gist: str  # Looser than a twin key: it ignores tense, and word order where that is safe.
    shortened_gists: tuple[str, ...]
    is_personal: bool  # About the one who says it, so two people may differ without conflict.
    is_biographical: bool
    is_about_speaker: bool  # Or about their team or company.


@lru_cache(maxsize=2000)
def read(text: str) -> Statement:
    language = load_language(language_of(text))
    said = normalise(text, language)
    clauses = tuple(_clauses(said, language)) if len(text) <= LONGEST_JUDGED else ()
    every_claim = [claim for clause in clauses for claim in clause.claims]
    core = language.without("filler", said)
    wording = "wording " + (" ".join(plain_words(core, language)) or text)
    restatable = [_restatement_key(claim) for claim in every_claim if claim.slot in _SAID_MANY_WAYS]
    is_bare = len(clauses) == 1 and clauses[0].is_bare and len(restatable) == 1
    is_biographical = any(_is_biographical(claim, said, language) for claim in every_claim)
    words = stems(core, language) or (text,)
    in_order = tuple if language.has("ordered", core) else sorted
    return Statement(
        clauses=clauses,
        twin_keys=(wording, *(restatable if is_bare else ())),
        rival_keys=tuple({key for claim in every_claim for key in _keys(claim, sought=True)}),
        filed_under=(wording, *restatable, *{key for claim in every_claim for key in _keys(claim, sought=False)}),
        gist=" ".join(in_order(words)),
        shortened_gists=tuple(" ".join(in_order(rest)) for rest in _shortened(words, language)),
        is_personal=is_biographical or language.has("first_person", said),
        is_biographical=is_biographical,
        is_about_speaker=language.has("first_person", said) or language.has("own_circle", said),
    )


def _clauses(said: str, language: Language) -> Iterator[Clause]:
    changed = language.has("change", said)
    subject: Words | None = SELF
    for sentence in language.cues["sentence_break"].split(said):
        is_asserted = not language.has("unsure", sentence)
        replaced = language.cues["replaced"].search(sentence)
        if replaced:
            sentence = sentence[: replaced.start()] + sentence[replaced.end() :]
        for part in language.cues["clause_break"].split(sentence):
            core = language.without("filler", part)
            if not plain_words(clause := language.without("adjunct", core), language):
                continue
            tone = Tone(
                holds=len(language.cues["negation"].findall(clause)) % 2 == 0,
                changed=changed or bool(replaced),
                adds=language.has("addition", part),
                replaced=replaced["old"] if replaced else "",
            )
            affirmed = language.without("negation", clause)
            framed, loose = [], []
            if is_asserted and not language.has("bygone", part):
                framed = claims.framed_claims(affirmed, language, tone, subject)
                loose = [
                    claims.quantity_claim(affirmed, language, tone),
                    claims.bare_claim(affirmed, language, tone, ceased=language.has("ceased", part)),
                ]
            of_self = language.has("speaks_of_self", clause)
            yield Clause(
                words=stems(clause, language),
                claims=(*framed, *filter(None, loose)),
                weighs=bool(framed) or (of_self and not language.has("aside", part)),
                is_bare=clause == core and not language.has("detail", affirmed),
            )
            subject = framed[0].subject if framed else SELF if of_self else None


def _is_biographical(claim: Claim, said: str, language: Language) -> bool:
    """What one uses oneself is a habit; what is decided, or what "we" use, belongs to its project."""
    is_habit = claim.slot == "tool" and not claim.decided and language.has("first_person", said)
    return claim.subject == SELF and (claim.slot in BIOGRAPHICAL or is_habit)


def _restatement_key(claim: Claim) -> str:
    return f"claim {claim.subject} {claim.slot} {claim.value} {claim.purpose} {claim.holds}"


def _keys(claim: Claim, *, sought: bool) -> Iterator[str]:
    """A claim seeks denials of itself, and other values for its slot. Few memories share any of these keys."""
    about = f"{claim.subject} {claim.slot}"
    side = claim.holds != sought
    if claim.slot == ANYTHING:
        lengths = range(2, len(claim.value) + 1) if claim.holds else [len(claim.value)]
        yield from (f"{side} {claim.value[:length]}" for length in lengths)
        return
    yield from (f"{side} {about} {word}" for word in claim.value)
    has_rivals = claim.sort or claim.purpose if claim.slot in claims.CHOICES else claim.slot not in ("likes", "allergy")
    if claim.holds and has_rivals:
        yield f"slot {about} {claim.purpose or (claim.sort if claim.slot in claims.CHOICES else '')}"


def _shortened(words: Words, language: Language) -> Iterator[Words]:
    """Yields the words with any one left out, unless that changes the point or leaves too little."""
    if len(words) > LONGEST_SHORTENED:
        return
    for length in range(1, language.word_length + 1):
        if len(words) - length < 2 + 2 * language.word_length:
            return
        for start in range(len(words) - length + 1):
            if not language.has("telling", "".join(words[start : start + length])):
                yield words[:start] + words[start + length :]
