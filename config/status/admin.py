from django.http import HttpRequest
from django.template.loader import render_to_string

from config.status import services
from memory.admin.base.site import home_panel
from memory.identity.access import Actor
from memory.jobs import services as jobs


@home_panel(order=90)
def health(request: HttpRequest, actor: Actor) -> str:
    failing = jobs.list_runs(actor).filter(status="failed", retry=True).count() if actor.is_superuser else 0
    return render_to_string("config/status/panel.html", {"status": services.get_status(actor), "failing": failing})
