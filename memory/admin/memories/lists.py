from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import actor_of
from memory.admin.memories.bulk import CATEGORISE, SHARE
from memory.identity import access
from memory.identity.access import Actor
from memory.memories import services, verdicts
from memory.memories.category_labels import label_of
from memory.memories.importance import most_important_first
from memory.memories.models import Category, Memory

action_hooks: Sequence[FormAction] = ()  # The bulk actions of higher floors.


class StatusFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(status, label) for status, label in Memory.Status.choices if status != Memory.Status.ACCEPTED]

    def choices(self, changelist: Any) -> Iterator[Any]:
        unfiltered, *others = super().choices(changelist)
        yield from ({**unfiltered, "display": _("In force")}, *others)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Memory]) -> QuerySet[Memory]:
        found = queryset.filter(status=self.value() or Memory.Status.ACCEPTED)
        if "stage__exact" in request.GET:
            return found
        found = found.exclude(stage=Memory.Stage.PRUNED)
        return found if request.GET.get("doubted") == "yes" else services.without_merged(found)


class DoubtFilter(admin.SimpleListFilter):
    title = _("doubt")
    parameter_name = "doubted"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Doubted")), ("no", _("Not doubted"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Memory]) -> QuerySet[Memory]:
        return queryset.filter(doubted_by__isnull=self.value() == "no") if self.value() else queryset


class CategoryFilter(admin.SimpleListFilter):
    title = _("category")
    parameter_name = "category"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        categories = access.readable(actor_of(request), Category).order_by("name")
        return [(name, label_of(name)) for name in categories.values_list("name", flat=True).distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Memory]) -> QuerySet[Memory]:
        return queryset.filter(category__name=self.value()) if self.value() else queryset


class MemoryList(ScopedList):
    list_display = ["statement", "kind", "category", "space", "stage", "weight", "day", "successor"]
    list_filter = [StatusFilter, DoubtFilter, "kind", "stage", SpaceFilter, CategoryFilter]
    search_fields = ["text", "speaker"]
    date_field, date_label = "at", _("said")
    actions = ["keep", "trash", "reject", "restore"]
    detail_page, add_page, add_label = "memory", "memory_add", _("Add a memory")
    empty_hint = _("Daybook learns memories from your agents' conversations. You can also add one yourself.")

    def rows(self, actor: Actor) -> QuerySet[Memory]:
        return services.all_memories(actor).select_related("space", "superseded_by")

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return self.list_display if _lists_superseded(request) else self.list_display[:-1]

    def search_texts(self, request: HttpRequest) -> Sequence[Any]:
        return ["text", Concat("speaker", Value(":")), *(["superseded_by__text"] if _lists_superseded(request) else [])]

    def form_actions(self, request: HttpRequest) -> Sequence[FormAction]:
        return (CATEGORISE, SHARE, *action_hooks)

    @admin.display(description=_("memory"), ordering="text")
    def statement(self, memory: Memory) -> str:
        return Truncator(self.csv_statement(memory)).chars(140)

    def csv_statement(self, memory: Memory) -> str:
        return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text

    @admin.display(description=_("importance"), ordering=most_important_first()[1])
    def weight(self, memory: Memory) -> str:
        return f"{memory.importance:.0%}"

    @admin.display(description=_("said"), ordering="at")
    def day(self, memory: Memory) -> date:
        return timezone.localdate(memory.at)

    @admin.display(description=_("replaced by"), ordering="superseded_by__text")
    def successor(self, memory: Memory) -> str:
        if not (later := memory.superseded_by):
            return ""
        address = reverse("admin:memory", args=[later.id])
        return format_html('<a class="db-link" dir="auto" href="{}">{}</a>', address, self.statement(later))

    def csv_successor(self, memory: Memory) -> str:
        return self.csv_statement(memory.superseded_by) if memory.superseded_by else ""

    @admin.action(description=_("Keep"))
    def keep(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self.apply(request, rows, lambda actor, row: verdicts.keep_memory(actor, memory_id=row.id))

    @admin.action(description=_("Move to the trash"))
    def trash(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self.apply(request, rows, lambda actor, row: verdicts.trash_memory(actor, memory_id=row.id))

    @admin.action(description=_("Reject, and never learn again"))
    def reject(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self.apply(request, rows, lambda actor, row: verdicts.reject_memory(actor, memory_id=row.id))

    @admin.action(description=_("Restore"))
    def restore(self, request: HttpRequest, rows: QuerySet[Memory]) -> None:
        self.apply(request, rows, lambda actor, row: verdicts.restore_memory(actor, memory_id=row.id))


def _lists_superseded(request: HttpRequest) -> bool:
    return request.GET.get(StatusFilter.parameter_name) == Memory.Status.SUPERSEDED
