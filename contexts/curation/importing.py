from collections.abc import Mapping
from typing import Any

from contexts.curation import budgets
from contexts.curation.models import Budget
from memory.transfer.exports.arrival import Arrival


def check_budget(arrival: Arrival, budget: Budget, record: Mapping[str, Any]) -> None:
    budgets.check_limits(tokens=budget.tokens, items=budget.items)
