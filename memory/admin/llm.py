from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from memory.admin.base.sending import repeatable
from memory.admin.base.site import done, paginate, show
from memory.ai.llm import services
from memory.identity.access import Actor


@repeatable
def language_model_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        return _test_connection(request, actor)
    return show(
        request,
        "memory/admin/llm/language_model.html",
        title=_("Language model"),
        state=services.get_state(actor),
        page=paginate(request, services.list_usage(actor), 50),
        shows_tenants=actor.is_superuser,
    )


def _test_connection(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    trial = services.try_connection(actor)
    if trial.error:
        messages.error(request, trial.error)
        return redirect(request.path)
    return done(request, _("The language model answered in %(time)s ms.") % {"time": trial.milliseconds}, request.path)
