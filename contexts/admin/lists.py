from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from contexts.admin.bulk import ADD_TO_SET, UNPIN
from contexts.curation import browsing
from contexts.curation.models import ContextSet
from contexts.curation.scopes import PERSONAL
from memory.admin.base.bulk import FormAction
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import actor_of
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects
from memory.notes.models import Note


class ContextSetList(ScopedList):
    list_display = ["name", "space", "note_count", "scopes", "created_at"]
    list_filter = [SpaceFilter]
    detail_page, add_page, add_label = "context_set", "context_set_add", _("Make a set")
    empty_hint = _("A context set is a named group of notes that an agent loads together.")

    def rows(self, actor: Actor) -> QuerySet[ContextSet]:
        return browsing.list_set_summaries(actor)

    @admin.display(description=_("notes"), ordering="note_count")
    def note_count(self, context_set: Any) -> int:
        return int(context_set.note_count)

    @admin.display(description=_("loads in"), ordering="loads_in")
    def scopes(self, context_set: Any) -> str:
        return ", ".join(context_set.loads_in)


class ScopeFilter(admin.SimpleListFilter):
    title = _("where it loads")
    parameter_name = "scope"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(PERSONAL, _("Personal")), *((str(each.id), each.name) for each in list_projects(actor_of(request)))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Note]) -> QuerySet[Note]:
        if not (scope := self.value()):
            return queryset
        return queryset.filter(id__in=browsing.list_pinned_notes(actor_of(request), scope=scope).values("id"))


class PinList(ScopedList):
    """A tag pins a note without any row of its own, so this lists the notes."""

    row_model = Note
    list_display = ["title", "scopes", "space", "tokens", "updated_at"]
    list_filter = [ScopeFilter, SpaceFilter]
    search_fields = ["title", "path"]
    date_field = "updated_at"
    detail_page, add_page, add_label = "note", "context", _("Choose what loads")
    empty_hint = _("A pinned note loads whenever an agent starts a session. Pin notes from their list, or in Context.")

    def rows(self, actor: Actor) -> QuerySet[Note]:
        return browsing.list_pinned_notes(actor).select_related("space").defer("body", "links", "link_names")

    def form_actions(self, request: HttpRequest) -> Sequence[FormAction]:
        return (UNPIN, ADD_TO_SET)

    @admin.display(description=_("loads in"), ordering="loads_in")
    def scopes(self, note: Any) -> str:
        return ", ".join(dict.fromkeys(note.loads_in))
