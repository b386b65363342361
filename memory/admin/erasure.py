from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, form_page
from memory.admin.base.site import Crumb, done, show
from memory.conversations.models import Message, Stream, Thread
from memory.erasure import services
from memory.erasure.counts import LABELS, Counts
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory
from memory.notes.models import Note


class StreamErasureForm(Form):
    learned = forms.BooleanField(label=_("Also erase the memories and signals learned from it"), required=False)


def erase_button(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    may_write = access.may_write_in(actor, memory.space_id)
    return render_to_string("memory/admin/erasure/memory_button.html", {"memory": memory}) if may_write else ""


def your_data_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, "memory/admin/erasure/your_data.html", title=_("Your data"), trash=services.list_trash(actor))


def erase_memory(request: HttpRequest, actor: Actor, memory_id: str) -> HttpResponseBase:
    memory = access.get_writable(actor, Memory, memory_id)
    return _confirm(
        request,
        partial(services.count_memory, actor, memory_id=memory_id),
        partial(services.erase_memory, actor, memory_id=memory_id),
        warning=_(
            "This erases the memory with its history, its shared copies and the notes made from it or its rounds. "
            "Its words, and replies that restate them, are blanked in your conversations. It is never learned again."
        ),
        quote=memory.text,
        parent=(_("Memory"), reverse("admin:memory", args=[memory_id])),
        then=lambda: reverse("admin:memory_memory_changelist"),
    )


def erase_message(request: HttpRequest, actor: Actor, message_id: str) -> HttpResponseBase:
    def conversation() -> str:
        remains = access.readable(actor, Thread).filter(id=message.thread_id).exists()
        return reverse("admin:conversation", args=[message.thread_id]) if remains else reverse("memory_manage")

    message = access.get_writable(actor, Message, message_id)
    return _confirm(
        request,
        partial(services.count_message, actor, message_id=message_id),
        partial(services.erase_message, actor, message_id=message_id),
        warning=_("This erases the message, what was learned from it alone, and the notes saved from its round."),
        quote=message.content,
        parent=(str(message.thread), reverse("admin:message", args=[message_id])),
        then=conversation,
    )


def erase_note(request: HttpRequest, actor: Actor, note_id: str) -> HttpResponseBase:
    note = access.get_writable(actor, Note, note_id)
    return _confirm(
        request,
        partial(services.count_note, actor, note_id=note_id),
        partial(services.erase_note, actor, note_id=note_id),
        warning=_("This erases the note with all its revisions. No sync or import brings it back."),
        parent=(note.title, reverse("admin:note", args=[note_id])),
        then=lambda: reverse("admin:memory_note_changelist"),
    )


def erase_stream(request: HttpRequest, actor: Actor, stream_id: str) -> HttpResponseBase:
    stream = access.get_writable(actor, Stream, stream_id)
    return _confirm(
        request,
        partial(services.count_stream, actor, stream_id=stream_id, learned=True),
        partial(services.erase_stream, actor, stream_id=stream_id),
        warning=_(
            "This erases the stream's messages, and the notes saved from them. Unlike after a clear, importing them "
            "again won't bring them back. Memories, their pinned notes and signals go only if you choose so."
        ),
        form=StreamErasureForm,
        parent=(str(stream), reverse("admin:stream", args=[stream_id])),
        then=lambda: reverse("memory_manage"),
    )


def empty_trash(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    space = access.writable_space(actor, space_id)
    return _confirm(
        request,
        partial(services.count_trash, actor, space=space_id),
        partial(services.empty_trash, actor, space=space_id),
        warning=_("This erases the notes, memories and signals in the trash of %(space)s.") % {"space": space},
        parent=(_("Your data"), reverse("admin:your_data")),
        then=lambda: reverse("admin:your_data"),
    )


def erase_space(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    return _confirm(
        request,
        partial(services.count_space, actor, space=space_id),
        partial(services.erase_space, actor, space=space_id),
        warning=_("This erases the space and all that it holds, for every member."),
        parent=(str(access.managed_space(actor, space_id)), reverse("admin:space", args=[space_id])),
        then=lambda: reverse("admin:memory_space_changelist"),
    )


def erase_application(request: HttpRequest, actor: Actor, application_id: str) -> HttpResponseBase:
    application = access.managed_application(actor, application_id)
    return _confirm(
        request,
        partial(services.count_application, actor, application_id=application_id),
        partial(services.erase_application, actor, application_id=application_id),
        warning=_("This erases the application, its keys, and its users with all their data."),
        parent=(application.name, reverse("admin:application", args=[application_id])),
        then=lambda: reverse("admin:memory_application_changelist"),
    )


def erase_user(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    user = access.erasable_user(actor, user_id)
    warning: StrOrPromise = _(
        "This erases %(name)s: their account, keys and personal space. What they wrote in shared spaces stays, "
        "without their name."
    ) % {"name": user.name}
    parent: Crumb = (_("People"), reverse("admin:memory_user_changelist"))
    if user.application:
        parent = (user.application.name, reverse("admin:application", args=[user.application_id]))
    elif user == actor.user:
        warning = _(
            "This erases your account, keys and personal space. What you wrote in shared spaces stays, "
            "without your name."
        )
        parent = (_("Your data"), reverse("admin:your_data"))
    response = _confirm(
        request,
        partial(services.count_user, actor, user_id=user_id),
        partial(services.erase_user, actor, user_id=user_id),
        warning=warning,
        parent=parent,
        then=lambda: parent[1],
    )
    if user == actor.user and response.status_code == 302:
        logout(request)
        return redirect("admin:login")
    return response


def _confirm(
    request: HttpRequest,
    count: Callable[[], Counts],
    erase: Callable[..., object],
    *,
    warning: StrOrPromise,
    parent: Crumb,
    then: Callable[[], StrOrPromise],
    form: type[Form] = Form,
    quote: str = "",
) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        erase(**data)
        return done(request, _("Erased."), then())

    def figures() -> list[tuple[StrOrPromise, int]]:
        counts = count()
        return [(label, counts[name]) for name, label in LABELS.items() if counts[name]]

    return form_page(
        request,
        form,
        submit,
        title=_("Erase"),
        button=_("Erase for good"),
        template="memory/admin/erasure/confirm.html",
        warning=warning,
        quote=quote,
        figures=figures,  # Called by the template, so that the act itself isn't rehearsed first.
        parent=parent,
        danger=True,
    )
