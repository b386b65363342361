from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.contrib import admin
from django.db.models import DateTimeField, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Invalid


class DateFilter(admin.ListFilter):
    """Filters by the list's `date_field`, from one day to another in the reader's time zone, both included."""

    template = "memory/admin/base/date_filter.html"
    parameters = ("since", "until")

    def __init__(self, request: HttpRequest, params: dict[str, Any], model: Any, model_admin: Any) -> None:
        self.field = model_admin.date_field
        self.title = model_admin.date_label or model._meta.get_field(self.field).verbose_name
        super().__init__(request, params, model, model_admin)
        self.since, self.until = (_day(name, params.pop(name, [""])[-1]) for name in self.parameters)

    def has_output(self) -> bool:
        return True

    def expected_parameters(self) -> list[str | None]:
        return list(self.parameters)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        has_time = isinstance(queryset.query.chain().resolve_ref(self.field).output_field, DateTimeField)
        day = f"{self.field}__date" if has_time else self.field
        limits = {f"{day}__gte": self.since, f"{day}__lte": self.until}
        return queryset.filter(**{lookup: limit for lookup, limit in limits.items() if limit})

    def choices(self, changelist: Any) -> Iterator[Any]:
        self.kept = other_parameters(changelist, *self.parameters)
        today = timezone.localdate()
        next_month = (today.replace(day=28) + timedelta(days=4)).replace(day=1)
        for label, days in (
            (_("Any date"), (None, None)),
            (_("Today"), (today, today)),
            (_("Past 7 days"), (today - timedelta(days=6), today)),
            (_("This month"), (today.replace(day=1), next_month - timedelta(days=1))),
            (_("This year"), (today.replace(month=1, day=1), today.replace(month=12, day=31))),
        ):
            address = changelist.get_query_string(dict(zip(self.parameters, days, strict=True)))
            yield {"display": label, "query_string": address, "selected": days == (self.since, self.until)}


def other_parameters(changelist: Any, *own: str) -> list[tuple[str, str]]:
    """A filter with a form of its own sends these along, so that the search and the other filters stay."""
    return [(name, value) for name, values in changelist.filter_params.items() if name not in own for value in values]


def _day(name: str, text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise Invalid(name, _("Enter a valid date.")) from None
