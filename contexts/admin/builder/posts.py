"""Reads what the builder's forms send."""

from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from memory.core.errors import Invalid


def posted_order(request: HttpRequest) -> list[str]:
    """The list as it was dragged, or with one entry moved by its "up" or "down" button."""
    order = request.POST.getlist("order")
    for button, step in (("up", -1), ("down", 1)):
        if (moved := request.POST.get(button)) in order:
            place = order.index(moved)
            order.insert(max(place + step, 0), order.pop(place))
    return order


def number(data: QueryDict, name: str) -> int | None:
    try:
        return int(data.get(name, "")) if data.get(name) else None
    except ValueError:
        raise Invalid(name, _("Must be a whole number.")) from None
