from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from contexts.admin.builder.forms import PinMemoryForm
from contexts.curation import pins
from contexts.curation.scopes import PERSONAL
from memory.admin.base.forms import posted
from memory.admin.base.site import done
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory


def pin_button(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    if memory.status != Memory.Status.ACCEPTED or not actor.may_write:
        return ""
    project = memory.project if memory.project and access.may_write_in(actor, memory.project.space_id) else None
    # In the project, others may read what was private.
    shares = project is not None and project.space_id != memory.space_id
    context = {"memory": memory, "project": project, "shares": shares}
    return render_to_string("contexts/admin/builder/pin_memory.html", context, request)


@require_POST
def pin_memory(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    pin = pins.pin_memory(actor, memory_id=memory_id, scope=posted(request, PinMemoryForm)["scope"] or PERSONAL)
    message = _("“%(title)s” is now a pinned note.") % {"title": pin.title}
    return done(request, message, f"{reverse('admin:context')}?scope={pin.scope}")
