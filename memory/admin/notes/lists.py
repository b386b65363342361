from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import actor_of
from memory.admin.notes.bulk import MOVE, TAG, UNTAG
from memory.admin.notes.pinning import Pinning, PinningFilter, with_pinning
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects
from memory.notes import services
from memory.notes.models import Note

TAGS_OFFERED = 30

action_hooks: Sequence[FormAction] = ()  # The bulk actions of higher floors.


class TagFilter(admin.SimpleListFilter):
    title = _("tag")
    parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        tagged = services.list_notes(actor_of(request)).exclude(tags=[]).order_by().values_list("tags", flat=True)
        counts = Counter(tag.lower() for tags in tagged for tag in tags)
        offered = {tag for tag, _count in counts.most_common(TAGS_OFFERED)} | {self.value() or ""}
        return [(tag, tag) for tag in sorted(offered) if tag]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return services.with_tag(queryset, tag) if (tag := self.value()) else queryset


class FolderFilter(admin.SimpleListFilter):
    title = _("folder")
    parameter_name = "folder"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        offered = {project.path for project in list_projects(actor_of(request))} | {self.value() or ""}
        return [(folder, folder) for folder in sorted(offered) if folder]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(path__startswith=f"{folder}/") if (folder := self.value()) else queryset


class TrashFilter(admin.SimpleListFilter):
    title = _("trash")
    parameter_name = "trash"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("In the trash"))]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": _("Not in the trash")}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(trashed_at__isnull=self.value() != "yes")


class NoteList(ScopedList):
    list_display = ["title", "folder", "space", "tag_list", "pin", "tokens", "updated_at"]
    list_filter = [SpaceFilter, FolderFilter, PinningFilter, TrashFilter, TagFilter]
    search_fields = ["title", "path"]
    search_help_text = _("Search titles and paths")
    date_field = "updated_at"
    actions = ["trash", "restore"]
    change_list_template = "memory/admin/notes/list.html"
    detail_page = "note"
    add_page = "note_add"
    add_label = _("New note")
    empty_hint = _("Write a note, import a Markdown vault, or keep a folder in step with “daybook vault sync”.")

    def rows(self, actor: Actor) -> QuerySet[Note]:
        notes = access.readable(actor, Note).select_related("space").defer("body", "links", "link_names")
        return with_pinning(actor, notes).order_by("-updated_at", "id")

    def form_actions(self, request: HttpRequest) -> Sequence[FormAction]:
        return () if request.GET.get("trash") == "yes" else (TAG, UNTAG, MOVE, *action_hooks)

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        useless = "trash" if request.GET.get("trash") == "yes" else "restore"
        return {name: action for name, action in super().get_actions(request).items() if name != useless}

    @admin.display(description=_("folder"), ordering="path")
    def folder(self, note: Note) -> str:
        return note.path.rpartition("/")[0]

    @admin.display(description=_("tags"), ordering="tags")
    def tag_list(self, note: Note) -> str:
        return format_html_join(" ", '<span class="db-badge">{}</span>', ((tag,) for tag in note.tags[:5]))

    def csv_tag_list(self, note: Note) -> str:
        return ", ".join(note.tags)

    @admin.display(description=_("pin"), ordering="pinning")
    def pin(self, note: Any) -> str:
        if note.pinning == Pinning.NONE:
            return ""
        tone = "db-warning" if note.pinning == Pinning.IDLE_TAG else "db-success"
        return format_html('<span class="db-badge {}">{}</span>', tone, Pinning(note.pinning).label)

    @admin.action(description=_("Move to the trash"))
    def trash(self, request: HttpRequest, notes: QuerySet[Note]) -> None:
        self.apply(request, notes, lambda actor, note: services.trash_note(actor, note_id=note.id))

    @admin.action(description=_("Restore"))
    def restore(self, request: HttpRequest, notes: QuerySet[Note]) -> None:
        self.apply(request, notes, lambda actor, note: services.restore_note(actor, note_id=note.id))


def recent_notes(request: HttpRequest, actor: Actor) -> str:
    notes = services.list_notes(actor).select_related("space").defer("body")[:5]
    return render_to_string("memory/admin/notes/recent.html", {"notes": notes}, request)
