from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from contexts.curation.models import Budget
from contexts.curation.scopes import Scope, readable_scope, writable_scope
from contexts.packing.blocks import check_budget
from memory.core.validators import check_range
from memory.identity import audit
from memory.identity.access import Actor, Reference

MOST_ITEMS = 10_000


@dataclass(frozen=True)
class Limits:
    scope: str
    tokens: int
    items: int


def limits_of(scope: Scope) -> Limits:
    tokens, items = next(iter(Budget.objects.filter(**scope.columns).values_list("tokens", "items")), (None, None))
    usual = settings.DAYBOOK_PROJECT_BUDGET_TOKENS if scope.project else settings.DAYBOOK_PERSONAL_BUDGET_TOKENS
    return Limits(scope.reference, tokens or usual, items or settings.DAYBOOK_BUDGET_ITEMS)


def get_budget(actor: Actor, *, scope: Reference) -> Limits:
    return limits_of(readable_scope(actor, scope))


@transaction.atomic
def set_budget(actor: Actor, *, scope: Reference, tokens: int | None = None, items: int | None = None) -> Limits:
    """A limit that is left out returns to the installation's default."""
    found = writable_scope(actor, scope)
    check_limits(tokens=tokens, items=items)
    before = limits_of(found)
    budget = Budget.objects.update_or_create(**found.columns, defaults={"tokens": tokens, "items": items})[0]
    after = limits_of(found)
    changes = audit.changes_between(vars(before), vars(after))
    audit.record(actor, "budget.set", budget, tokens=tokens, items=items, scope=found.reference, changes=changes)
    return after


def check_limits(*, tokens: int | None, items: int | None) -> None:
    if tokens is not None:
        check_budget("tokens", tokens)
    if items is not None:
        check_range("items", items, 1, MOST_ITEMS)
