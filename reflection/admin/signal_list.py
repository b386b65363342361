from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import admin
from django.db.models import Case, F, QuerySet, Value, When
from django.db.models.functions import Now
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.lists import ScopedList
from memory.admin.base.site import actor_of
from memory.identity import access
from memory.identity.access import Actor
from reflection.admin.snoozing import SNOOZE
from reflection.signals import services
from reflection.signals.models import Signal

_STATUS = Case(
    When(closed_as="", snoozed_until__gt=Now(), then=Value(Signal.Status.SNOOZED)),
    When(closed_as="", then=Value(Signal.Status.OPEN)),
    default=F("closed_as"),
)


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Signal.Status.choices)

    def choices(self, changelist: Any) -> Iterator[Any]:
        unfiltered, *others = super().choices(changelist)
        yield from ({**unfiltered, "display": _("Open or snoozed")}, *others)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Signal]) -> QuerySet[Signal]:
        return queryset.filter(id__in=services.list_signals(actor_of(request), status=self.value() or "").values("id"))


class SignalList(ScopedList):
    list_display = ["what", "kind", "due", "repeats", "state", "at"]
    list_filter = [StatusFilter, "kind"]
    search_fields = ["text"]
    date_field = "due"
    actions = ["complete", "dismiss", "reopen"]
    detail_page, add_page, add_label = "signal", "signal_add", _("Add to the agenda")
    empty_hint = _("Deadlines, follow-ups and reminders from your conversations are listed here. You can also add one.")

    def rows(self, actor: Actor) -> QuerySet[Signal]:
        return access.readable(actor, Signal).order_by(F("due").asc(nulls_last=True), "-at", "id")

    def form_actions(self, request: HttpRequest) -> Sequence[FormAction]:
        return (SNOOZE,)

    @admin.display(description=_("signal"), ordering="text")
    def what(self, signal: Signal) -> str:
        return Truncator(signal.text).chars(140)

    def csv_what(self, signal: Signal) -> str:
        return signal.text

    @admin.display(description=_("repeats"), ordering="rule")
    def repeats(self, signal: Signal) -> str:
        return capfirst(signal.repeats_in_words)

    @admin.display(description=_("status"), ordering=_STATUS)
    def state(self, signal: Signal) -> str:
        return str(Signal.Status(signal.status).label)

    @admin.action(description=_("Mark as done"))
    def complete(self, request: HttpRequest, rows: QuerySet[Signal]) -> None:
        self.apply(request, rows, lambda actor, row: services.complete_signal(actor, signal_id=row.id))

    @admin.action(description=_("Dismiss"))
    def dismiss(self, request: HttpRequest, rows: QuerySet[Signal]) -> None:
        self.apply(request, rows, lambda actor, row: services.dismiss_signal(actor, signal_id=row.id))

    @admin.action(description=_("Reopen"))
    def reopen(self, request: HttpRequest, rows: QuerySet[Signal]) -> None:
        self.apply(request, rows, lambda actor, row: services.reopen_signal(actor, signal_id=row.id))
