"""Reads what a clause claims: who lives where, which tool does what, how many there are."""

from dataclasses import dataclass, replace

import regex

from memory.language.statements.rules import Frame, Language, Words, sorts, stems

SELF: Words = ()
ANYTHING = "says"
CHOICES = ("tool", "prefers", "is")

_NUMBER = regex.compile(r"\d+(?:[.:]\d+)*")


@dataclass(frozen=True, kw_only=True)
class Claim:
    subject: Words
    slot: str
    value: Words
    purpose: Words = ()
    sort: str = ""  # The family of its value, such as databases or countries.
    holds: bool = True  # False for a denial.
    sole: bool = False  # It leaves no room for another value.
    changed: bool = False  # It is told as news of a change.
    decided: bool = False
    implied: bool = False  # Such as the X of "from X to Y": it can end a memory, but needs no ending itself.


@dataclass(frozen=True, kw_only=True)
class Tone:
    """A tone is what the words around a clause add to it."""

    holds: bool
    changed: bool
    adds: bool
    replaced: str


def framed_claims(clause: str, language: Language, tone: Tone, implied_subject: Words | None) -> list[Claim]:
    """Reads a clause by the first frame that fits. With no `implied_subject`, the clause must name its own."""
    for frame in language.frames:
        if not (found := frame.pattern.fullmatch(clause)):
            continue
        parts = {name: text or "" for name, text in found.groupdict().items()}
        named = parts.get("subject", "")
        subject = SELF if language.cues["self"].fullmatch(named) else stems(named, language)
        if (whose := subject if named else implied_subject) is not None:
            return _claims(frame, parts, whose, language, tone)
    return []


def quantity_claim(clause: str, language: Language, tone: Tone) -> Claim | None:
    """The rest of the clause is the subject, so "server 1 has 8 GB" says nothing of server 2."""
    amounts = list(language.cues["quantity"].finditer(clause))
    if len(amounts) != 1 or language.has("past", clause):
        return None
    start, end = amounts[0].span("value")
    subject = stems(f"{clause[:start]} 0 {clause[end:]}", language)
    value = tuple(_NUMBER.findall(amounts[0]["value"]))
    return Claim(subject=subject, slot="amount", value=value, holds=tone.holds, sole=not tone.adds)


def bare_claim(clause: str, language: Language, tone: Tone, *, ceased: bool) -> Claim | None:
    """Makes a claim of any statement at all, which only its own denial ends."""
    if tone.holds:
        clause = language.without("habit", clause)
    value = stems(language.without("inflection", clause), language)
    if len(value) < 2 or language.has("past", clause):
        return None
    return Claim(subject=SELF, slot=ANYTHING, value=value, holds=tone.holds, changed=ceased)


def _claims(frame: Frame, parts: dict[str, str], subject: Words, language: Language, tone: Tone) -> list[Claim]:
    changed = tone.changed or frame.changes
    claim = Claim(
        subject=subject,
        slot=frame.slot,
        value=stems(parts["value"], language),
        purpose=stems(parts.get("purpose", ""), language),
        sort=next((name for name in ("region", "weekday") if language.cues[name].fullmatch(parts["value"])), ""),
        holds=tone.holds != frame.denies,
        sole=frame.sole == "always" or (frame.sole == "changed" and changed),
        changed=changed,
        decided=frame.decides,
    )
    if frame.slot in CHOICES:
        claim = _with_sort(claim, parts, language)
    if not claim.value or language.cues["pronoun"].fullmatch(parts["value"]):
        return []
    claims = [replace(claim, sole=False, changed=False, decided=False) if tone.adds else claim]
    if (old := stems(parts.get("old") or tone.replaced, language)) and claim.holds:
        claims.append(replace(claim, value=old, holds=False, implied=True))
    if parts.get("clock"):
        claims.append(replace(claim, slot="clock", value=tuple(_NUMBER.findall(parts["clock"])), sort=""))
    return claims


def _with_sort(claim: Claim, parts: dict[str, str], language: Language) -> Claim:
    """Finds the family of the chosen thing. Naming its role, as in "for the database", is no purpose."""
    value, purpose = parts["value"], parts.get("purpose", "")
    for sort in sorts():
        if not (member := sort.members.search(value)):
            continue
        if claim.slot != "tool":
            around = f"{value[: member.start()]} {value[member.end() :]} {purpose}"
            return replace(claim, sort=sort.name, value=stems(member[0], language), purpose=stems(around, language))
        rest, roles = sort.roles.subn(" ", purpose)
        return replace(claim, sort=sort.name, purpose=stems(rest, language), sole=bool(roles))
    if rival := stems(parts.get("rival", ""), language):
        return replace(claim, sort="pair", purpose=tuple(sorted(claim.value + rival)))
    if claim.slot == "tool" and language.cues["broad"].fullmatch(purpose):
        return replace(claim, sort=" ".join(claim.value))  # A family of its own, so it has no rivals.
    return replace(claim, sort="")
