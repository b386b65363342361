import json
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from memory import access
from memory.access import Actor
from memory.memories.forms import RewordingForm
from memory.memories.models import Memory
from memory.pages.forms import form_page
from memory.pages.navigation import Link, Section, add_link
from memory.pages.site import Crumb, done, home_panel, page, show
from reflection.review import services

INBOX: Crumb = (_("Review"), reverse_lazy("admin:review"))
PAGE_SIZE = 25
LATELY_SHOWN = 10
CHART_DAYS = 30

add_link(Link(Section.TOP, _("Review"), "inbox", "admin:review", 20, badge=lambda a: services.list_inbox(a).count()))


@page("review/", "review")
def inbox(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        return done(request, _review(request, actor), request.get_full_path())
    return show(
        request,
        "review/inbox.html",
        title=_("Review"),
        page=Paginator(services.list_inbox(actor), PAGE_SIZE).get_page(request.GET.get("page")),
        lately=services.list_lately_learned(actor)[:LATELY_SHOWN],
    )


@page("review/<uuid:memory_id>/", "review_edit")
def edit_and_accept(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = access.get_writable(actor, Memory, memory_id)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.accept_as_edited(actor, memory_id=memory_id, **data)
        return done(request, _("Saved and accepted."), INBOX[1])

    return form_page(
        request,
        RewordingForm,
        submit,
        template="review/edit.html",
        title=_("Edit"),
        button=_("Save and accept"),
        parent=INBOX,
        initial={"text": memory.text, "version": memory.version},
        source=memory.sources.first(),
    )


def _review(request: HttpRequest, actor: Actor) -> str:
    """A row's own button names its memory; a bulk button names only the verdict."""
    chosen = {
        verdict: request.POST.getlist("chosen" if request.POST.get("bulk") == verdict else verdict)
        for verdict in ("accept", "reject")
    }
    reviewed = services.review_memories(actor, **chosen)
    if reviewed.rejected:
        return _("Rejected: %(rejected)s. They won't be learned again.") % vars(reviewed)
    return _("Accepted: %(accepted)s.") % vars(reviewed)


@home_panel(order=10)
def waiting(request: HttpRequest, actor: Actor) -> str:
    memories = services.list_inbox(actor).prefetch_related(None)
    return render_to_string("review/waiting_panel.html", {"count": memories.count(), "memories": memories[:5]})


@home_panel(order=30)
def learned(request: HttpRequest, actor: Actor) -> str:
    counts = services.count_new_by_day(actor, days=CHART_DAYS)
    bars = {"label": str(_("Memories")), "data": list(counts.values()), "backgroundColor": "var(--color-primary-500)"}
    chart = {"labels": [date_format(day, "MONTH_DAY_FORMAT") for day in counts], "datasets": [bars]}
    context = {"chart": json.dumps(chart), "total": sum(counts.values()), "days": CHART_DAYS}
    latest = services.list_lately_learned(actor).prefetch_related(None)[:3]
    return render_to_string("review/learned_panel.html", {**context, "latest": latest})
