from collections.abc import Callable
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from memory.admin.base.site import actor_of
from memory.core.errors import DaybookError
from memory.core.validators import check_storable
from memory.identity import access
from memory.identity.access import Actor


class ScopedList(ModelAdmin):
    """This is Django's change list over the rows that a service gives the actor, and nothing else of `ModelAdmin`.

    Its model forms, inlines, autocomplete, delete confirmation, bulk delete and history each reach past the queryset or
    write past the services, so none is routed. Rows open, and are added, on pages that call services.
    """

    detail_page: ClassVar[str] = ""  # The name of the page that a row opens; it takes the row's id.
    add_page: ClassVar[str] = ""
    add_label: ClassVar[StrOrPromise] = ""
    heading: ClassVar[StrOrPromise] = ""  # By default, the model's plural name.
    empty_hint: ClassVar[StrOrPromise] = ""  # What to do next when there are no rows.

    change_list_template = "memory/admin/base/list.html"
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def rows(self, actor: Actor) -> QuerySet[Any]:
        raise NotImplementedError

    def may_add(self, actor: Actor) -> bool:
        return True

    def apply(self, request: HttpRequest, rows: QuerySet[Any], act: Callable[[Actor, Any], object]) -> None:
        """Runs a bulk action: it calls a service on each chosen row, and reports how it went."""
        changed, refusals = 0, set()
        for row in rows:
            try:
                with transaction.atomic():
                    act(actor_of(request), row)
                changed += 1
            except DaybookError as error:
                refusals.add(error.message)
        if changed:
            messages.success(request, _("Changed: %(count)s.") % {"count": changed})
        for refusal in sorted(refusals):
            messages.error(request, refusal)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return self.rows(actor_of(request))

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_changelist"
        return [path("", self.admin_site.admin_view(self.changelist_view), name=name)]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        check_storable("query", "".join(value for _name, values in request.GET.lists() for value in values))
        context = {"title": self.heading or capfirst(self.opts.verbose_name_plural), **(extra_context or {})}
        response: HttpResponse = super().changelist_view(request, context)
        return response

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _ChangeList

    def get_list_display_links(self, request: HttpRequest, list_display: list[str]) -> list[str] | None:
        return list_display[:1] if self.detail_page else None

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allows only the filters on the page, since a lookup typed into the URL could probe any column."""
        return any(lookup in _parameters(declared) for declared in self.list_filter)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request) if actor_of(request).may_write else {}
        return {name: action for name, action in actions.items() if name != "delete_selected"}

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class _ChangeList(ChangeList):
    def __init__(self, request: HttpRequest, *args: Any) -> None:
        super().__init__(request, *args)
        actor = actor_of(request)
        may_add = self.model_admin.add_page and actor.may_write and self.model_admin.may_add(actor)
        self.add_url = reverse(f"admin:{self.model_admin.add_page}") if may_add else ""

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.has_active_filters and not self.query:
            # A list may leave rows out by default, such as the trash. Its heading would link to a total that it hides.
            self.full_result_count = self.result_count

    def url_for_result(self, result: Model) -> str:
        return reverse(f"admin:{self.model_admin.detail_page}", args=[result.pk])


def _parameters(declared: Any) -> set[str]:
    return {declared, f"{declared}__exact"} if isinstance(declared, str) else {declared.parameter_name}


class SpaceFilter(admin.SimpleListFilter):
    """Django's own filter for a relation would list everybody's spaces."""

    title = _("space")
    parameter_name = "space"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        spaces = access.readable_spaces(actor_of(request)).order_by("kind", "name")
        return [(str(space.id), str(space)) for space in spaces]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (space := self.value()):
            return queryset
        return queryset.filter(**{queryset.model.space_path: access.readable_space(actor_of(request), space)})
