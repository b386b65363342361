from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, edit_page, list_field, posted
from memory.admin.base.site import Crumb, daily_chart, done, paginate, show
from memory.admin.memories.forms import StatementForm
from memory.admin.memories.views import ACTS
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.doubts import doubt_of
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection import review

INBOX: Crumb = (_("Review"), reverse_lazy("admin:review"))
PAGE_SIZE = 25
LATELY_SHOWN = 10
CHART_DAYS = 30


class InboxForm(Form):
    """A row's own button names its memory; a bulk button names only the verdict."""

    uphold = forms.CharField(required=False)
    end = forms.CharField(required=False)
    accept = list_field()
    reject = list_field()
    bulk = forms.CharField(required=False)
    chosen = list_field()


def inbox_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        return done(request, _review(request, actor), request.get_full_path())
    doubted = review.list_doubted(actor)
    return show(
        request,
        "reflection/admin/review/inbox.html",
        title=_("Review"),
        doubted=[(memory, doubt_of(memory)) for memory in doubted[:PAGE_SIZE]],
        doubted_count=doubted.count(),
        page=paginate(request, review.list_inbox(actor), PAGE_SIZE),
        lately=review.list_lately_learned(actor)[:LATELY_SHOWN],
    )


def edit_and_accept(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = access.get_writable(actor, Memory, memory_id)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        review.accept_as_edited(actor, memory_id=memory_id, version=memory.version, **data)
        return done(request, _("Saved and accepted."), INBOX[1])

    return edit_page(
        request,
        StatementForm,
        submit,
        template="reflection/admin/review/edit.html",
        title=_("Edit"),
        button=_("Save and accept"),
        parent=INBOX,
        initial=lambda: {"text": memory.text},
        locks=[open_ledger(memory.space), memory],
        whole=True,
        approves=["text"],
        memory=memory,
    )


def _review(request: HttpRequest, actor: Actor) -> StrOrPromise:
    data = posted(request, InboxForm)
    for answer in ("uphold", "end"):
        if data[answer]:
            service, message = ACTS[answer]
            service(actor, memory_id=data[answer])
            return message
    chosen = {verdict: data["chosen" if data["bulk"] == verdict else verdict] for verdict in ("accept", "reject")}
    reviewed = review.review_memories(actor, **chosen)
    if reviewed.rejected:
        return _("Rejected: %(rejected)s. They won't be learned again.") % vars(reviewed)
    return _("Accepted: %(accepted)s.") % vars(reviewed)


def waiting_panel(request: HttpRequest, actor: Actor) -> str:
    memories = [*review.list_doubted(actor)[:5], *review.list_inbox(actor).prefetch_related(None)[:5]]
    context = {"count": review.count_open(actor), "memories": memories[:5]}
    return render_to_string("reflection/admin/review/waiting_panel.html", context)


def learned_panel(request: HttpRequest, actor: Actor) -> str:
    counts = review.count_new_by_day(actor, days=CHART_DAYS)
    chart = daily_chart(counts, (_("Memories"), list(counts.values()), "var(--color-primary-500)"))
    context = {"chart": chart, "total": sum(counts.values()), "days": CHART_DAYS}
    latest = review.list_lately_learned(actor).prefetch_related(None)[:3]
    return render_to_string("reflection/admin/review/learned_panel.html", {**context, "latest": latest})
