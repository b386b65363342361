"""Bulk actions. Each calls a service on every chosen row, and a row that is refused doesn't stop the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form
from memory.admin.base.sending import afterwards
from memory.admin.base.site import actor_of
from memory.core.errors import Conflict, DaybookError, Invalid
from memory.identity.access import Actor

CHANGED = gettext_lazy("Changed: %(count)s.")


@dataclass(frozen=True)
class FormAction:
    """A bulk action that first asks for something, on a page of its own."""

    name: str
    label: StrOrPromise
    form: type[Form]
    act: Callable[[Actor, Any, dict[str, Any]], object]  # Takes one row, and the form's data.
    choices: Callable[[Actor], dict[str, Any]] | None = None


def apply_to_each(
    request: HttpRequest,
    rows: Iterable[Any],
    act: Callable[[Actor, Any], object],
    *,
    in_form: bool = False,
    success: StrOrPromise = CHANGED,
) -> None:
    """Reports how it went. With `in_form`, it raises if every row was refused, so that the form stays and says why.

    Only the first row that changes commits with the form's ticket. Each later one has a transaction of its own, since
    holding every row's locks to the end would stall other writers, and deadlock with them.
    """
    remaining = iter(rows)
    refusals: dict[str, DaybookError] = {}

    def changes(row: Any) -> bool:
        try:
            with transaction.atomic():
                act(actor_of(request), row)
        except DaybookError as error:
            refusals[error.message] = error
            return False
        return True

    def finish(changed: int) -> None:
        try:
            for row in remaining:
                changed += changes(row)
        except Exception:
            messages.error(request, _("The action stopped before its end. Choose the remaining rows again."))
            raise
        finally:
            if changed:
                messages.success(request, success % {"count": changed})
            for refusal in sorted(refusals):
                messages.error(request, refusal)

    has_changed_one = any(map(changes, remaining))
    if in_form and refusals and not has_changed_one:
        first, *others = refusals.values()
        raise first if isinstance(first, Invalid) and not others else Conflict(" ".join(sorted(refusals)))
    afterwards(request, partial(finish, int(has_changed_one)))
