"""An event is a memory of something that happened. Its day, and not only its words, tells it from another."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.language.dates import find_periods
from memory.memories.models import Memory

LARGEST_AMOUNT = Decimal(10) ** 15
LONGEST_UNIT = 32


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
    said_at = memory.at.astimezone(memory.author.zone if memory.author else UTC)
    days = (day for text in texts for day in _past_days(text, said_at))
    return next(days, said_at.date())


def checked_details(kind: str, happened_on: date | None, amount: Amount | None) -> dict[str, Any]:
    """Returns the fields that a caller has set."""
    if kind != Memory.Kind.EVENT and (happened_on or amount):
        raise Invalid("happened_on" if happened_on else "amount", _("Only an event has this."))
    if amount and not amount.is_storable:
        raise Invalid("amount", _("The value or the unit is too large."))
    details: dict[str, Any] = {"happened_on": happened_on} if happened_on else {}
    if amount:
        details |= {"amount": amount.value, "unit": check_name("amount", amount.unit, blank=True).strip()}
    return details


def following_edit(memory: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    """Returns what a change of text or kind does to the day and the amount. A cleared amount is read again."""
    text, kind = changes.get("text", memory.text), changes.get("kind", memory.kind)
    if (text, kind) == (memory.text, memory.kind) or Memory.Kind.EVENT not in (kind, memory.kind):
        return {}
    day = day_of(memory, text)
    is_same_day = memory.happened_on and day == day_of(memory, memory.text)
    happened_on = None if kind != Memory.Kind.EVENT else memory.happened_on if is_same_day else day
    return {"happened_on": happened_on, "amount": None, "unit": "", "unread": Memory.Unread.ALL}


def _past_days(text: str, said_at: datetime) -> list[date]:
    """A stretch such as "last week" counts by its first day, and one that isn't over, such as "this month", not at all."""
    return [each.start for each in find_periods(text, said_at, prefer="past") if each.end <= said_at.date()]
