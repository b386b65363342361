"""/memory-manage and the admin's conversation pages share their paging, messages and confirmation of a removal."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse_lazy
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, form_page
from memory.admin.base.site import Crumb, paginate
from memory.conversations.models import Message, Round
from memory.conversations.rendering import as_written, render_chat
from memory.erasure import round_deletion
from memory.identity.access import Actor

MANAGE: Crumb = (_("Your history"), reverse_lazy("memory_manage"))
PAGE_SIZES = (5, 10, 20, 50, 100)
LARGEST_PAGE = 500
MESSAGES_PER_PAGE = 20


class ClearForm(Form):
    learned = forms.BooleanField(label=_("Also erase what was learned from these rounds"), required=False)


def paged(request: HttpRequest, rows: QuerySet[Any], *, size: int) -> dict[str, Any]:
    """Returns the context of this folder's `pager.html`. A size in the query string overrides `size`."""
    asked = request.GET.get("size", "")[:4]
    size = min(int(asked), LARGEST_PAGE) or size if asked.isdecimal() else size
    return {"page": paginate(request, rows, size), "sizes": sorted({*PAGE_SIZES, size})}


def paged_messages(request: HttpRequest, messages: QuerySet[Message]) -> dict[str, Any]:
    """Returns the context of `messages.html`."""
    context = paged(request, messages, size=MESSAGES_PER_PAGE)
    is_source = "source" in request.GET
    add_html(context["page"], is_source=is_source)
    return context | {"is_source": is_source}


def add_html(messages: Iterable[Message], *, is_source: bool = False, longest: int | None = None) -> None:
    """Gives what the user and the assistant said its `html`. Tool output and system prompts aren't Markdown."""
    said = [each for each in messages if each.content and each.role in (Message.Role.USER, Message.Role.ASSISTANT)]
    texts = [Truncator(each.content).chars(longest) if longest else each.content for each in said]
    for message, html in zip(said, map(as_written, texts) if is_source else render_chat(texts), strict=True):
        vars(message)["html"] = html


def confirm_removal(
    request: HttpRequest,
    actor: Actor,
    rounds: QuerySet[Round],
    remove: Callable[[bool], HttpResponseBase],
    *,
    title: StrOrPromise,
    button: StrOrPromise,
    parent: Crumb,
) -> HttpResponseBase:
    """Shows what will go. `remove` is told whether what was learned goes too."""
    extent = round_deletion.measure(actor, rounds)
    return form_page(
        request,
        ClearForm,
        lambda data: remove(data["learned"]),
        template="memory/admin/conversations/confirm.html",
        title=title,
        button=button,
        parent=parent,
        intro=_("These will be deleted with their summaries. It can't be undone."),
        danger=True,
        counts=[(_("rounds"), extent.rounds), (_("messages"), extent.messages)],
        learned=[(model._meta.verbose_name_plural, count) for model, count in extent.learned.items() if count],
    )


def cleared_message(cleared: round_deletion.Cleared) -> str:
    message = _("Messages deleted: %(deleted)s. Learned items erased: %(erased)s.")
    return (message if cleared.erased else _("Messages deleted: %(deleted)s.")) % vars(cleared)
