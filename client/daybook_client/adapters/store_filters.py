"""LangGraph's conditions on values and namespaces."""

import operator
from typing import Any

from langgraph.store.base import MatchCondition

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def has_fields(value: Any, wanted: dict[str, Any]) -> bool:
    return isinstance(value, dict) and all(_matches(value.get(name), part) for name, part in wanted.items())


def is_within(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    if size > len(namespace):
        return False
    labels = {"prefix": namespace[:size], "suffix": namespace[len(namespace) - size :]}[condition.match_type]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    if not isinstance(wanted, dict):
        return bool(value == wanted)
    if any(name.startswith("$") for name in wanted):
        return all(_holds(value, name, operand) for name, operand in wanted.items())
    return has_fields(value, wanted)


def _holds(value: Any, comparison: str, operand: Any) -> bool:
    if comparison in ("$eq", "$ne"):
        return bool(value == operand) == (comparison == "$eq")
    if comparison not in _ORDERINGS:
        raise ValueError(f"Unsupported operator: {comparison}")
    bound = float(operand)
    try:
        return bool(_ORDERINGS[comparison](float(value), bound))
    except (TypeError, ValueError):
        return False
