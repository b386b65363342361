"""/memory-manage and the admin's conversation pages share this paging and this confirmation of a removal."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, form_page
from memory.admin.base.site import Crumb, paginate
from memory.conversations.models import Round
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
