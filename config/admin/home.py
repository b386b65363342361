from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from config.status.services import get_status
from contexts.admin import connect, receipts
from memory.admin.base.site import render_parts, show
from memory.admin.conversations.retention import retention_panel
from memory.admin.conversations.views import recent_conversations
from memory.admin.notes.lists import recent_notes
from memory.identity.access import Actor
from memory.jobs.services import list_runs
from reflection.admin import review, signals


def health(request: HttpRequest, actor: Actor) -> str:
    failing = list_runs(actor).filter(status="failed", retry=True).count() if actor.is_superuser else 0
    return render_to_string("config/admin/health.html", {"status": get_status(actor), "failing": failing})


# Each returns HTML, or "" to stay away.
PANELS = [
    connect.newcomer_panel,
    review.waiting_panel,
    signals.coming_panel,
    review.learned_panel,
    receipts.recalls_panel,
    recent_notes,
    recent_conversations,
    retention_panel,
    health,
]


def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    if actor.inspector:
        return redirect("admin:activity")
    panels = render_parts(PANELS, request, actor)
    return show(request, "config/admin/home.html", title=_("Home"), panels=panels)
