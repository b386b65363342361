from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.conversations.lists import NOTHING_YET, SourceFilter
from memory.conversations.models import Message, Round
from memory.conversations.rendering import preview
from memory.conversations.round_listing import list_round_excerpts
from memory.conversations.round_texts import said_by
from memory.identity.access import Actor

Role = Message.Role


class RoundSourceFilter(SourceFilter):
    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(thread__stream__data_source=self.value()) if self.value() else queryset


class RoundList(ScopedList):
    list_display = ["opening", "reply", "data_source", "space", "outcome", "at"]
    list_filter = [SpaceFilter, RoundSourceFilter, "outcome"]
    search_fields = ["opening", "thread__title", "thread__stream__data_source"]
    search_help_text = _("Search messages and replies")
    date_field = "at"
    detail_page = "round"
    empty_hint = NOTHING_YET

    def rows(self, actor: Actor) -> QuerySet[Round]:
        return list_round_excerpts(actor)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Only the export fetches whole texts, which can be large."""
        rounds = super().get_queryset(request)
        if request.path == self.address("csv"):
            rounds = rounds.annotate(asked=said_by(Role.USER), answered=said_by(Role.ASSISTANT))
        return rounds

    def search_texts(self, request: HttpRequest) -> Sequence[Any]:
        return [said_by(Role.USER, Role.ASSISTANT), *self.search_fields]

    @admin.display(description=_("message"), ordering="opening")
    def opening(self, row: Any) -> str:
        return preview(row.opening or "", 80) or str(_("No text"))

    @admin.display(description=_("reply"), ordering="reply")
    def reply(self, row: Any) -> str:
        return preview(row.reply or "", 80)

    def csv_opening(self, row: Any) -> str:
        return str(row.asked or "")

    def csv_reply(self, row: Any) -> str:
        return str(row.answered or "")

    @admin.display(description=_("data source"), ordering="thread__stream__data_source")
    def data_source(self, row: Round) -> str:
        return row.thread.stream.data_source
