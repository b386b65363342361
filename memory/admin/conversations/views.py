from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, form_page, posted, space_choices
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import Crumb, actor_of, done, show
from memory.admin.conversations.shared import MANAGE, MESSAGES_PER_PAGE, cleared_message, confirm_removal, paged
from memory.conversations import browsing, services
from memory.conversations.markdown import title_of
from memory.conversations.models import Round, Stream, Thread
from memory.erasure import round_deletion
from memory.identity import access
from memory.identity.access import Actor

STREAMS: Crumb = (_("Streams"), reverse_lazy("admin:memory_stream_changelist"))
CONVERSATIONS: Crumb = (_("Conversations"), reverse_lazy("admin:memory_thread_changelist"))
NOTHING_YET = _("Nothing has been said yet. Have an agent record a round, or import the chats that you already have.")


class RoundNoteForm(Form):
    title = forms.CharField(label=_("Title"))
    space = forms.ChoiceField(label=_("Space"))


class OutcomeForm(Form):
    outcome = forms.CharField()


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
    search_fields = ["title", "conversation"]
    detail_page = "conversation"

    def rows(self, actor: Actor) -> QuerySet[Thread]:
        return browsing.list_conversations(actor)

    @admin.display(description=_("conversation"))
    def name(self, thread: Thread) -> str:
        return thread.label

    @admin.display(description=_("data source"), ordering="stream__data_source")
    def data_source(self, thread: Thread) -> str:
        return str(thread.stream)


def recent_conversations(request: HttpRequest, actor: Actor) -> str:
    context = {"threads": browsing.list_conversations(actor)[:5], "hint": NOTHING_YET}
    return render_to_string("memory/admin/conversations/panel.html", context)


def stream_page(request: HttpRequest, actor: Actor, stream_id: UUID) -> HttpResponseBase:
    found = access.get_readable(actor, Stream, stream_id)
    return show(
        request,
        "memory/admin/conversations/stream.html",
        title=str(found),
        parent=STREAMS,
        stream=found,
        may_write=access.may_write_in(actor, found.space_id),
        **paged(request, browsing.list_conversations(actor, stream=found.id), size=20),
    )


def clear_stream(request: HttpRequest, actor: Actor, stream_id: UUID) -> HttpResponseBase:
    found = access.get_writable(actor, Stream, stream_id)
    parent = MANAGE if found.space.is_personal else STREAMS

    def clear(learned: bool) -> HttpResponseBase:
        cleared = round_deletion.clear_stream(actor, stream_id=stream_id, learned=learned)
        return done(request, cleared_message(cleared), parent[1])

    title = _("Clear “%(source)s”?") % {"source": found}
    rounds = Round.objects.filter(thread__stream=found)
    return confirm_removal(request, actor, rounds, clear, title=title, button=_("Clear"), parent=parent)


def conversation_page(request: HttpRequest, actor: Actor, thread_id: UUID) -> HttpResponseBase:
    thread = browsing.get_conversation(actor, thread_id=thread_id)
    return show(
        request,
        "memory/admin/conversations/conversation.html",
        title=thread.label,
        parent=CONVERSATIONS,
        thread=thread,
        has_actions=True,
        may_write=access.may_write_in(actor, thread.space_id),
        **paged(request, browsing.list_messages(actor, thread_id=thread.id), size=MESSAGES_PER_PAGE),
    )


def go_to_message(request: HttpRequest, actor: Actor, message_id: UUID) -> HttpResponseBase:
    """Gives a message a lasting address, since its page number changes as older messages expire."""
    found = browsing.get_message(actor, message_id=message_id)
    before = browsing.list_messages(actor, thread_id=found.thread_id).filter(sequence__lt=found.sequence).count()
    address = reverse("admin:conversation", args=[found.thread_id], query={"page": before // MESSAGES_PER_PAGE + 1})
    return redirect(f"{address}#message-{found.id}")


def go_to_round(request: HttpRequest, actor: Actor, round_id: UUID) -> HttpResponseBase:
    """Leads to the round in its conversation. A POST changes its outcome first."""
    if request.method == "POST":
        services.set_outcome(actor, round_id=round_id, **posted(request, OutcomeForm))
    found = services.get_round(actor, round_id=round_id)
    first = next(iter(found.messages.all()), None)
    return redirect("admin:message", first.id) if first else redirect("admin:conversation", found.thread_id)


def save_round(request: HttpRequest, actor: Actor, round_id: UUID) -> HttpResponseBase:
    found = services.get_round(actor, round_id=round_id)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        note = services.save_as_note(actor, round_id=round_id, **data)
        return done(request, _("Saved."), reverse("admin:note", args=[note.id]))

    return form_page(
        request,
        RoundNoteForm,
        submit,
        title=_("Save as a note"),
        intro=_("The note gets the question, the tool calls and the answer. It stays after the round expires."),
        parent=_back_to(found),
        initial={"title": title_of(list(found.messages.all()))},
        choices={"space": space_choices(access.writable_spaces(actor))},
    )


def delete_round(request: HttpRequest, actor: Actor, round_id: UUID) -> HttpResponseBase:
    found = access.get_writable(actor, Round, round_id)

    def delete(learned: bool) -> HttpResponseBase:
        round_deletion.delete_round(actor, round_id=round_id, learned=learned)
        is_left = access.readable(actor, Thread).filter(id=found.thread_id).exists()
        address = reverse("admin:conversation", args=[found.thread_id]) if is_left else CONVERSATIONS[1]
        return done(request, _("Deleted."), address)

    rounds, title = Round.objects.filter(id=found.id), _("Delete this round?")
    return confirm_removal(request, actor, rounds, delete, title=title, button=_("Delete"), parent=_back_to(found))


def _back_to(round_: Round) -> Crumb:
    return _("Round %(index)s") % {"index": round_.index}, reverse("admin:round", args=[round_.id])
