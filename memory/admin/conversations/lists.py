from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Case, F, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, NullIf, Trim
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import actor_of
from memory.conversations import browsing
from memory.conversations.models import Stream, Thread
from memory.identity import access
from memory.identity.access import Actor

NOTHING_YET = _("Nothing has been said yet. Have an agent record a round, or import the chats that you already have.")


class SourceFilter(admin.SimpleListFilter):
    title = _("data source")
    parameter_name = "data_source"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        streams = access.readable(actor_of(request), Stream).order_by("data_source")
        return list(streams.values_list("data_source", "data_source").distinct())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Thread]) -> QuerySet[Thread]:
        return queryset.filter(stream__data_source=self.value()) if self.value() else queryset


class ActivityList(ScopedList):
    add_page, add_label = "import_add", _("Import a file")
    date_field, date_label = "last_activity", _("last activity")
    empty_hint = NOTHING_YET

    @admin.display(description=_("messages"), ordering="message_count")
    def message_count(self, row: Any) -> int:
        return int(row.message_count)

    @admin.display(description=_("last activity"), ordering="last_activity")
    def last_activity(self, row: Any) -> datetime:
        moment: datetime = row.last_activity
        return moment


class StreamList(ActivityList):
    list_display = ["data_source", "space", "origin", "message_count", "last_activity"]
    list_filter = [SpaceFilter, "imported"]
    search_fields = ["data_source"]
    detail_page = "stream"

    def rows(self, actor: Actor) -> QuerySet[Stream]:
        return browsing.list_streams(actor)

    @admin.display(description=_("origin"), ordering="imported")
    def origin(self, stream: Stream) -> str:
        return str(_("Imported") if stream.imported else _("Live"))


class ConversationList(ActivityList):
    list_display = ["name", "data_source", "space", "message_count", "last_activity"]
    list_filter = [SpaceFilter, SourceFilter, "stream__imported"]
    search_fields = ["shown_name", "conversation", "stream__data_source"]
    detail_page = "conversation"

    def rows(self, actor: Actor) -> QuerySet[Thread]:
        return browsing.list_conversations_by_activity(actor).annotate(shown_name=_label())

    @admin.display(description=_("conversation"), ordering="shown_name")
    def name(self, thread: Thread) -> str:
        return thread.label

    @admin.display(description=_("data source"), ordering="stream__data_source")
    def data_source(self, thread: Thread) -> str:
        return str(thread.stream)


def _label() -> Case:
    """Is `Thread.label`, before it is shortened."""
    return Case(
        When(title__gt="", then=F("title")),
        When(conversation="", then=Value(gettext("Main conversation"))),
        default=Coalesce(
            NullIf(Trim("opening"), Value(""), output_field=TextField()), "conversation", output_field=TextField()
        ),
        output_field=TextField(),
    )
