from django.http import HttpRequest
from django.template.loader import render_to_string

from memory.access import Actor
from memory.jobs import services as jobs
from memory.pages.site import home_panel
from memory.status import services


@home_panel(order=90)
def health(request: HttpRequest, actor: Actor) -> str:
    failing = jobs.list_runs(actor).filter(status="failed", retry=True).count() if actor.is_superuser else 0
    return render_to_string("status/panel.html", {"status": services.get_status(actor), "failing": failing})
