from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.forms import Form, button_field, posted
from memory.admin.base.site import Crumb, done, paginate, show
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory
from reflection.dream import services

LOG: Crumb = (_("Dream log"), reverse_lazy("admin:dreams"))
PAGE_SIZE = 25


class StartForm(Form):
    space = forms.CharField(required=False, empty_value=None)
    trigger = forms.CharField(required=False)
    dry_run = button_field()


def log_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    shown = paginate(request, services.all_dreams(actor), PAGE_SIZE)
    return show(request, "reflection/admin/dream/log.html", title=LOG[0], page=shown)


def run_page(request: HttpRequest, actor: Actor, dream_id: UUID) -> HttpResponseBase:
    dream = access.get(services.all_dreams(actor), dream_id)
    return show(
        request,
        "reflection/admin/dream/run.html",
        title=_("Dry run") if dream.dry_run else _("Dream run"),
        parent=LOG,
        dream=dream,
        page=paginate(request, services.list_changes(actor, dream_id=dream.id), PAGE_SIZE),
        may_write=access.may_write_in(actor, dream.space_id),
    )


@require_POST
def start_run(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    data = posted(request, StartForm)
    service = services.tidy if data.pop("trigger") == "tidy" else services.start_dream
    dream = service(actor, **data)
    return done(request, _("Started."), reverse("admin:dream", args=[dream.id]))


@require_POST
def undo_run(request: HttpRequest, actor: Actor, dream_id: UUID) -> HttpResponseBase:
    dream = services.undo_dream(actor, dream_id=dream_id)
    return done(request, _("Undone.") if dream.finished_at else _("Undoing."), reverse("admin:dream", args=[dream.id]))


def lineage_panel(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    if memory.method != Memory.Method.DREAM and not memory.distilled_into_id:
        return ""
    return render_to_string(
        "reflection/admin/dream/lineage.html", {"memory": memory, "sources": memory.distilled_from.order_by("at")}
    )
