from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import BigIntegerField, CharField, Func, Model, QuerySet, Sum, TextField, Value
from django.db.models.functions import Cast, Lower
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from memory.admin.base.bulk import FormAction, apply_to_each
from memory.admin.base.columns import space_title
from memory.admin.base.csv_export import csv_response
from memory.admin.base.date_filter import DateFilter
from memory.admin.base.forms import Form, form_page, list_field, posted
from memory.admin.base.sending import checked_ticket
from memory.admin.base.site import actor_of
from memory.core.errors import Conflict, Invalid
from memory.core.validators import check_storable
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space, User
from memory.language.folded_search import containing
from memory.transfer.exports.lists import record_export

# The address of an action's form names the action, and the rows: their ids, or all that the filters leave.
ACTION, CHOSEN, ALL = "bulk", "rows", "all"
NAMED_IN_A_FORM = 10


class _ChosenRowsForm(Form):
    """Has the names that Django's change list posts."""

    action = forms.CharField()
    select_across = forms.BooleanField(required=False, widget=forms.HiddenInput)  # A checkbox would take "0" as ticked.
    _selected_action = list_field()


class ScopedList(ModelAdmin):
    """This is Django's change list over the rows that a service gives the actor, and nothing else of `ModelAdmin`.

    Its model forms, inlines, autocomplete, delete confirmation, bulk delete and history each reach past the queryset or
    write past the services, so none is routed. Rows open, and are added, on pages that call services.
    """

    detail_page: ClassVar[str] = ""  # The name of the page that a row opens; it takes the row's id.
    detail_id: ClassVar[str] = "pk"  # The row's attribute that holds that id.
    add_page: ClassVar[str] = ""
    add_label: ClassVar[StrOrPromise] = ""
    heading: ClassVar[StrOrPromise] = ""  # By default, the model's plural name.
    empty_hint: ClassVar[StrOrPromise] = ""  # What to do next when there are no rows.
    date_field: ClassVar[str] = "created_at"  # What the date filter goes by: a field, or an annotation with a label.
    date_label: ClassVar[StrOrPromise] = ""
    row_model: ClassVar[type[Model] | None] = None  # If the rows aren't of the model that the list is registered for.

    change_list_template = "memory/admin/base/list.html"
    list_per_page = 50
    list_max_show_all = 100  # The ids of a page's rows must fit in an address.
    show_facets = admin.ShowFacets.NEVER

    def __init__(self, model: type[Model], admin_site: admin.AdminSite) -> None:
        super().__init__(self.row_model or model, admin_site)
        self.subject = model._meta
        self.url_name = f"{model._meta.app_label}_{model._meta.model_name}"

    @property
    def list_title(self) -> str:
        return str(self.heading or capfirst(self.subject.verbose_name_plural))

    def rows(self, actor: Actor) -> QuerySet[Any]:
        raise NotImplementedError

    def may_add(self, actor: Actor) -> bool:
        return True

    def form_actions(self, request: HttpRequest) -> Sequence[FormAction]:
        return ()

    def row_name(self, row: Any) -> str:
        """Names a chosen row above the form of an action."""
        return str(row)

    def search_texts(self, request: HttpRequest) -> Sequence[Any]:
        """Returns the fields, annotations and expressions that a search looks in."""
        return self.get_search_fields(request)

    def apply(self, request: HttpRequest, rows: QuerySet[Any], act: Callable[[Actor, Any], object]) -> None:
        """Runs an action that has no form. "Select all" holds only for the rows that the list's page counted."""
        found = list(rows)
        if posted(request, _ChosenRowsForm)["select_across"] and _differ(request, rows):
            raise Conflict(
                _("The list changed after you opened it, so nothing was done. Check the rows, and choose again.")
            )
        apply_to_each(request, found, act)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        check_storable("query", "".join(value for _name, values in request.GET.lists() for value in values))
        return self.rows(actor_of(request))

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        texts = {field.name for field in self.opts.fields if isinstance(field, CharField | TextField)}
        return list(self.search_fields or (column for column in self.list_display if column in texts))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        texts = self.search_texts(request) if search_term else ()
        return containing(queryset, search_term, texts) if texts else queryset, False

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [*self.list_filter, DateFilter]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        urls = [
            path("", guarded(self.changelist_view), name=f"{self.url_name}_changelist"),
            path("csv/", guarded(self.csv_view), name=f"{self.url_name}_csv"),
        ]
        if type(self).form_actions is not ScopedList.form_actions:
            urls.append(path("bulk/", guarded(self.bulk_view), name=f"{self.url_name}_bulk"))
        return urls

    def address(self, view: str, query: str = "") -> str:
        return reverse(f"admin:{self.url_name}_{view}") + (f"?{query}" if query else "")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if request.method == "POST":  # Django would ignore an action that it doesn't offer, and say nothing.
            access.require_person(actor_of(request))
        context = {"title": self.list_title, "csv_url": self.address("csv"), **(extra_context or {})}
        response: HttpResponse = super().changelist_view(request, context)
        return response

    def csv_view(self, request: HttpRequest) -> HttpResponseBase:
        found = self._filtered(request)
        record_export(actor_of(request), model=self.subject.label_lower, rows=found.count())
        return csv_response(self, found, name=self.list_title)

    def bulk_view(self, request: HttpRequest) -> HttpResponseBase:
        """The form of a `FormAction`. It is fetched like any other page, so that Back and a reload work."""
        actor, filters = actor_of(request), request.GET.copy()
        access.require_person(actor)
        name, chosen = filters.pop(ACTION, [""])[-1], filters.pop(CHOSEN, [""])[-1]
        back = self.address("changelist", filters.urlencode())
        action = next((each for each in self.form_actions(request) if each.name == name), None)
        rows = self._filtered(request)
        if chosen != ALL:
            rows = rows.filter(pk__in=[found for found in map(access.as_uuid, chosen.split(".")) if found])
        if not action or not (count := rows.count()):
            messages.warning(request, _("None of the chosen rows is in this list. Choose again."))
            return HttpResponseRedirect(back)

        def submit(data: dict[str, Any]) -> HttpResponseBase:
            found = list(rows)
            if chosen == ALL and _differ(request, rows):
                raise Conflict(_("The list changed after you opened this form. Check the rows, and send it again."))
            apply_to_each(request, found, lambda actor, row: action.act(actor, row, data), in_form=True)
            return HttpResponseRedirect(back)

        return form_page(
            request,
            action.form,
            submit,
            title=action.label,
            button=action.label,
            choices=action.choices(actor) if action.choices else None,
            template="memory/admin/base/bulk.html",
            parent=(self.list_title, back),
            count=count,
            rows_digest=_digest(rows),
            names=[self.row_name(row) for row in rows[:NAMED_IN_A_FORM]],
        )

    def _filtered(self, request: HttpRequest) -> QuerySet[Any]:
        try:
            found: QuerySet[Any] = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise Invalid("query", _("This list has no such filter or page.")) from None
        return found

    def _ask(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponseBase:
        chosen, query = posted(request, _ChosenRowsForm), request.GET.copy()
        query.pop("p", None)
        query[ACTION] = chosen["action"]
        ticked = map(access.as_uuid, chosen["_selected_action"])
        query[CHOSEN] = ALL if chosen["select_across"] else ".".join(found.hex for found in ticked if found)
        return HttpResponseRedirect(self.address("bulk", query.urlencode()))

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _ChangeList

    def get_list_display_links(self, request: HttpRequest, list_display: list[str]) -> list[str] | None:
        return list_display[:1] if self.detail_page else None

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allows only the filters on the page, since a lookup typed into the URL could probe any column."""
        return lookup in DateFilter.parameters or any(lookup in _parameters(each) for each in self.list_filter)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        if not actor_of(request).may_write:
            return {}
        asking = {each.name: (ScopedList._ask, each.name, each.label) for each in self.form_actions(request)}
        actions = asking | super().get_actions(request)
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

    def get_filters_params(self, params: dict[str, Any] | None = None) -> dict[str, Any]:
        given = super().get_filters_params(params)
        return {name: values for name, values in given.items() if name not in (ACTION, CHOSEN)}

    def get_ordering_field(self, field_name: str) -> Any:
        """Django would sort a relation by its id, and the database puts "Zebra" before "apple"."""
        order = super().get_ordering_field(field_name)
        if not isinstance(order, str) or order.startswith("-"):
            return order
        column = self.root_queryset.query.chain().resolve_ref(order)
        related = getattr(getattr(column, "target", None), "related_model", None)
        if related is Space:
            return Lower(space_title(f"{order}__"))
        if related:
            return Lower(f"{order}__{'username' if related is User else 'name'}")
        return Lower(order) if isinstance(column.output_field, CharField | TextField) else order

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.has_active_filters and not self.query:
            # A list may leave rows out by default, such as the trash. Its heading would link to a total that it hides.
            self.full_result_count = self.result_count

    def rows_digest(self) -> str:
        """Goes in the page's ticket, for `ScopedList.apply`. Only a list that needs it pays for the query."""
        return _digest(self.queryset) if self.model_admin.actions else ""

    def url_for_result(self, result: Model) -> str:
        return reverse(f"admin:{self.model_admin.detail_page}", args=[getattr(result, self.model_admin.detail_id)])


def _digest(rows: QuerySet[Any]) -> str:
    """The database works it out, since a list may hold more ids than a page should fetch."""
    hashed = Func(Cast("pk", TextField()), Value(0), function="hashtextextended", output_field=BigIntegerField())
    return str(rows.aggregate(digest=Sum(hashed))["digest"])


def _differ(request: HttpRequest, rows: QuerySet[Any]) -> bool:
    """Tells whether these are other rows than the page had counted. Read the rows first, so that none slips in."""
    return _digest(rows) != checked_ticket(request).rows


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
