from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.site import done, show
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.categories import services


def categories(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(
        request,
        "memory/admin/memories/categories.html",
        title=_("Categories"),
        page=Paginator(services.list_categories(actor), 24).get_page(request.GET.get("page")),
        writable=set(access.writable_space_ids(actor)),
    )


@require_POST
def mute(request: HttpRequest, actor: Actor, category_id: UUID) -> HttpResponseBase:
    category = services.set_muted(actor, category_id=category_id, muted="unmute" not in request.POST)
    message = _("“%(name)s” is muted.") if category.muted else _("“%(name)s” reaches your agents again.")
    return done(request, message % {"name": category.name}, f"{reverse('admin:categories')}?{request.GET.urlencode()}")
