from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, form_page, posted, space_choices
from memory.admin.base.site import Crumb, done, show
from memory.admin.conversations.lists import NOTHING_YET
from memory.admin.conversations.shared import (
    MANAGE,
    MESSAGES_PER_PAGE,
    cleared_message,
    confirm_removal,
    paged,
    paged_messages,
)
from memory.conversations import browsing, services
from memory.conversations.markdown import title_of
from memory.conversations.models import Round, Stream, Thread
from memory.erasure import round_deletion
from memory.identity import access
from memory.identity.access import Actor

STREAMS: Crumb = (_("Streams"), reverse_lazy("admin:memory_stream_changelist"))
CONVERSATIONS: Crumb = (_("Conversations"), reverse_lazy("admin:memory_thread_changelist"))


class RoundNoteForm(Form):
    title = forms.CharField(label=_("Title"))
    space = forms.ChoiceField(label=_("Space"))


class OutcomeForm(Form):
    outcome = forms.CharField()


def recent_conversations(request: HttpRequest, actor: Actor) -> str:
    context = {"threads": browsing.list_conversations_by_activity(actor)[:5], "hint": NOTHING_YET}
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
        **paged(request, browsing.list_conversations_by_activity(actor, stream=found.id), size=20),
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
        **paged_messages(request, browsing.list_messages(actor, thread_id=thread.id)),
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
    access.require_person(actor)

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
