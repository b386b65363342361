"""An event is a memory of something that happened. Its day, and not only its words, tells it from another."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import regex
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.language.dates import find_periods
from memory.language.sentences import split_sentences
from memory.memories.models import Memory, MemoryChange

Reason = MemoryChange.Reason

LARGEST_AMOUNT = Decimal(10) ** 15
LONGEST_UNIT = 32
DETAILS = ("happened_on", "amount", "unit")
NO_DETAILS: dict[str, Any] = {"happened_on": None, "amount": None, "unit": ""}

_PRECISION = Decimal("0.0001")
_YEARS = range(1000, 9001)  # An import takes no others.
_FIGURE = regex.compile(r"\d+(?:[.,]\d+)*|\p{Sc}|[〇零一二两三四五六七八九十百千万]+")
_BY_A_CALLER = (Reason.WRITTEN, Reason.EDITED, Reason.RESTORED)


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.value.normalize():f} {self.unit}".strip()

    @property
    def is_storable(self) -> bool:
        return self.value.is_finite() and abs(self.value) < LARGEST_AMOUNT and len(self.unit) <= LONGEST_UNIT


def amount_of(memory: Memory) -> Amount | None:
    return None if memory.amount is None else Amount(memory.amount, memory.unit)


def day_of(memory: Memory, *texts: str) -> date:
    """Returns the first past day that one of the texts names, or else the day on which the memory was said."""
    return _named_day(memory, *texts) or _said_at(memory).date()


def day_told(said: Memory, content: str, place: int) -> date:
    """Returns the day of which a message tells at this place. `said` gives the message's time and author."""
    return day_of(said, *[each.text for each in split_sentences(content) if each.start <= place][-1:])


def days_of(memory: Memory) -> set[date]:
    """Returns each day that an event has had, and none for any other memory."""
    if not memory.happened_on:
        return set()
    return {memory.happened_on, *filter(None, memory.history.values_list("happened_on", flat=True))}


def may_be_one(memory: Memory, other: Memory) -> bool:
    """Alike words tell of two events if the days differ, or the amounts do."""
    amounts = amount_of(memory), amount_of(other)
    return memory.happened_on == other.happened_on and (None in amounts or memory.amount == other.amount)


def checked_details(kind: str, happened_on: date | None, amount: Amount | None) -> dict[str, Any]:
    """Returns the fields that a caller has set."""
    if kind != Memory.Kind.EVENT and (happened_on or amount):
        raise Invalid("happened_on" if happened_on else "amount", _("Only an event has this."))
    if amount and not amount.is_storable:
        raise Invalid("amount", _("The value or the unit is too large."))
    if happened_on and happened_on.year not in _YEARS:
        raise Invalid("happened_on", _("Must be from the year 1000 to 9000."))
    details: dict[str, Any] = {"happened_on": happened_on} if happened_on else {}
    if amount:
        unit = check_name("amount", amount.unit, blank=True).strip()
        details |= {"amount": amount.value.quantize(_PRECISION), "unit": unit}
    return details


def following_edit(memory: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    """Returns what a change of text or kind does to the day and the amount. A cleared amount is read again."""
    text, kind = changes.get("text", memory.text), changes.get("kind", memory.kind)
    if (text, kind) == (memory.text, memory.kind) or Memory.Kind.EVENT not in (kind, memory.kind):
        return {}
    following = NO_DETAILS | {"unread": Memory.Unread.ALL}
    if kind != Memory.Kind.EVENT:
        return following
    is_same_day = memory.happened_on and _named_day(memory, text) in (None, _named_day(memory, memory.text))
    following["happened_on"] = memory.happened_on if is_same_day else day_of(memory, text)
    # An amount that a caller gave may be nowhere in the text, so it stays until a figure changes.
    was_given = _since_last_edit(memory).filter(reason__in=_BY_A_CALLER).exclude(amount=None).exists()
    if was_given and _FIGURE.findall(text) == _FIGURE.findall(memory.text):
        following |= {"amount": memory.amount, "unit": memory.unit}
    return following


def record_read_amount(memory: Memory) -> None:
    """Reading an amount makes no version, so the history learns of it before an edit replaces it."""
    if memory.amount is not None:
        _since_last_edit(memory).filter(amount=None).update(amount=memory.amount, unit=memory.unit)


def as_it_was(memory: Memory, then: MemoryChange) -> dict[str, Any]:
    """Returns what an event's version had beside its text. An amount that it lacks is read again."""
    if not then.happened_on or all(getattr(then, name) == getattr(memory, name) for name in ("text", *DETAILS)):
        return {}
    details = {name: getattr(then, name) for name in DETAILS}
    return details | {"kind": Memory.Kind.EVENT, "severity": "", "unread": Memory.Unread.ALL}


def _since_last_edit(memory: Memory) -> QuerySet[MemoryChange]:
    """Returns the latest versions, as far back as they have this text and day, and no other amount."""
    same = Q(text=memory.text, happened_on=memory.happened_on) & (Q(amount=None) | Q(amount=memory.amount))
    other = memory.history.exclude(same).order_by("version").last()
    return memory.history.filter(version__gt=other.version if other else 0)


def _said_at(memory: Memory) -> datetime:
    return memory.at.astimezone(memory.author.zone if memory.author else UTC)


def _named_day(memory: Memory, *texts: str) -> date | None:
    return next((day for text in texts for day in _past_days(text, _said_at(memory))), None)


def _past_days(text: str, said_at: datetime) -> list[date]:
    """A stretch counts by its first day. What isn't over, such as "this month", doesn't count."""
    return [each.start for each in find_periods(text, said_at, prefer="past") if each.end <= said_at.date()]
