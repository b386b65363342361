from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from contexts.connect import services, snippets
from contexts.connect.download import client_archive
from memory.admin.base.forms import Form, form_page
from memory.admin.base.sending import shown_once
from memory.admin.base.site import public_address, show
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.keys import create_key, get_key
from memory.identity.models import AgentKey

TITLE = _("Connect an agent")


class ConnectForm(Form):
    name = forms.CharField(
        label=_("Name"), initial=_("My agent"), help_text=_("Where it will be used, so that you know which to revoke.")
    )
    scope = forms.ChoiceField(
        label=_("May"),
        choices=[(scope, scope.label) for scope in (AgentKey.Scope.WRITE, AgentKey.Scope.READ)],
        help_text=_("An agent that only reads records no conversations."),
    )
    project = forms.ChoiceField(
        label=_("Project"), required=False, help_text=_("Its sessions start with that project's context too.")
    )


def connect_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        new = create_key(actor, name=data["name"], scope=data["scope"])
        ways = snippets.ways(url=public_address(request), key=new.secret, project=data["project"])
        # The key is shown in the reply itself, since a redirect would have to store the secret.
        response = show(
            request, "contexts/admin/connect/snippets.html", title=TITLE, key=new.key, secret=new.secret, ways=ways
        )
        return shown_once(response, then=reverse("admin:connect_status", args=[new.key.id]))

    access.require_person(actor)
    return form_page(
        request,
        ConnectForm,
        submit,
        title=TITLE,
        button=_("Make a key"),
        intro=_("Make a key, then paste a snippet into Claude Code, Cursor, Codex, an MCP client or your own program."),
        choices={"project": [("", _("None")), *((name, name) for name in services.project_names(actor))]},
    )


def status_page(request: HttpRequest, actor: Actor, key_id: UUID) -> HttpResponseBase:
    key = get_key(actor, key_id=key_id)
    if "HX-Request" in request.headers:
        return render(request, "contexts/admin/connect/status.html", {"key": key})
    return show(request, "contexts/admin/connect/snippets.html", title=TITLE, key=key)


def newcomer_panel(request: HttpRequest, actor: Actor) -> str:
    return "" if services.has_connected(actor) else render_to_string("contexts/admin/connect/panel.html")


@require_safe
@never_cache
def download_client(request: HttpRequest) -> HttpResponse:
    """The download needs no login, which an installer can't give. It holds only published source."""
    return HttpResponse(client_archive(), content_type="application/gzip")
