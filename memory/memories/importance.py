"""Importance starts at the kind's weight, rises with use and halves with each stretch of disuse."""

import math
from datetime import timedelta
from typing import Any

from django.db.models import Case, F, FloatField, Func, Value, When
from django.db.models.functions import Ln

WEIGHTS = {
    "milestone": 0.9,
    "decision": 0.8,
    "commitment": 0.7,
    "lesson": 0.7,
    "preference": 0.6,
    "fact": 0.5,
    "event": 0.4,
}
HALF_LIFE = timedelta(days=180)
USES_TO_HALFWAY = 4.0  # So many uses take a memory halfway from its weight to 1.


def importance(kind: str, *, uses: int, idle: timedelta, kept: bool = False) -> float:
    """`uses` counts restatements and recalls. A kept memory doesn't fade."""
    fading = 1.0 if kept else 0.5 ** max(idle / HALF_LIFE, 0)
    return round(float(_strength(WEIGHTS[kind], uses) * fading), 3)


def most_important_first() -> tuple[Any, ...]:
    """Returns terms for `order_by`. Kept memories lead, and the rest fade at one rate, so time never reorders them."""
    weight = Case(*(When(kind=kind, then=Value(weight)) for kind, weight in WEIGHTS.items()))
    strength = Ln(_strength(weight, F("times_said") - 1 + F("times_recalled")), output_field=FloatField())
    touched = Func("touched_at", template="date_part('epoch', %(expressions)s)", output_field=FloatField())
    freshness = Case(When(kept=True, then=Value(0.0)), default=touched * (math.log(2) / HALF_LIFE.total_seconds()))
    return ("-kept", (strength + freshness).desc(), "id")


def _strength(weight: Any, uses: Any) -> Any:
    """The arguments may be numbers or SQL expressions."""
    return 1.0 - (1.0 - weight) / (1.0 + uses / USES_TO_HALFWAY)
