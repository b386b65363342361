"""Finds corrections. A wrong supersession is worse than a miss, so whatever is in doubt is no conflict."""

from memory.language.statements.claims import ANYTHING, Claim
from memory.language.statements.reading import Clause, Statement
from memory.language.statements.rules import Words


def corrects(new: Statement, old: Statement) -> bool:
    """Tells whether `new`, said later, ends everything that matters in `old`."""
    ended = [any(_clause_ends(mine, theirs) for mine in new.clauses) for theirs in old.clauses]
    return any(ended) and all(
        is_ended or not clause.weighs for is_ended, clause in zip(ended, old.clauses, strict=True)
    )


def _clause_ends(new: Clause, old: Clause) -> bool:
    for mine in new.claims:
        for theirs in old.claims:
            if theirs.implied or (mine.subject, mine.slot) != (theirs.subject, theirs.slot):
                continue
            if mine.holds != theirs.holds and _denies(mine, theirs):
                return True
            # "Shibuya, Tokyo" is no rival of "Tokyo".
            repeats = _contains(new.words, theirs.value) or _contains(old.words, mine.value)
            if mine.slot in ("amount", "clock", "prefers"):
                repeats = mine.value == theirs.value
            elif mine.slot == "day":
                repeats = _contains(mine.value, theirs.value) or _contains(theirs.value, mine.value)
            if mine.holds and theirs.holds and not repeats and _displaces(mine, theirs):
                return True
    return False


def _denies(new: Claim, old: Claim) -> bool:
    """A denial must be at least as wide: "not green tea" leaves "tea" true, and "green tea" leaves "not tea"."""
    if new.holds:
        return (new.value, new.purpose) == (old.value, old.purpose)
    if new.slot == ANYTHING:
        return new.value == (old.value[: len(new.value)] if new.changed else old.value)
    is_as_wide = new.value == old.value if new.slot in ("likes", "amount") else _contains(old.value, new.value)
    return is_as_wide and new.purpose in ((), old.purpose)


def _displaces(new: Claim, old: Claim) -> bool:
    if new.purpose != old.purpose:
        return False
    same_sort = new.sort == old.sort
    match new.slot:
        case "tool":
            is_deliberate = new.changed or (new.decided and old.decided)
            if new.sort and old.sort:
                return same_sort and (new.sole or is_deliberate)
            return bool(new.purpose) and is_deliberate
        case "prefers" | "is":
            return new.sole and same_sort and bool(new.sort)
        case "home":
            # A town may lie in the country that was named before.
            return new.sole and (same_sort or (new.changed and bool(new.sort)))
        case "day":
            # A weekday and a date may be the same day.
            return new.sole and (same_sort or new.changed)
    return new.sole


def _contains(whole: Words, part: Words) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
