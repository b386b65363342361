from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _

from memory import access
from memory.access import Actor
from memory.erasure import services
from memory.pages.forms import confirm_page
from memory.pages.site import done, page


@page("memory/space/<uuid:space_id>/erase/", "space_erase")
def erase_space(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    def act() -> HttpResponseBase:
        services.erase_space(actor, space=space_id)
        return done(request, _("Erased."), reverse("admin:memory_space_changelist"))

    space = access.managed_space(actor, space_id)
    warning = _("This erases the space and all that it holds, for every member. It can't be undone.")
    parent = (str(space), reverse("admin:space", args=[space_id]))
    return confirm_page(request, act, title=_("Erase"), warning=warning, button=_("Erase for good"), parent=parent)


@page("memory/application/<uuid:application_id>/erase/", "application_erase")
def erase_application(request: HttpRequest, actor: Actor, application_id: str) -> HttpResponseBase:
    def act() -> HttpResponseBase:
        services.erase_application(actor, application_id=application_id)
        return done(request, _("Erased."), reverse("admin:memory_application_changelist"))

    application = access.managed_application(actor, application_id)
    warning = _("This erases the application, its keys, and its users with all their data. It can't be undone.")
    parent = (application.name, reverse("admin:application", args=[application_id]))
    return confirm_page(request, act, title=_("Erase"), warning=warning, button=_("Erase for good"), parent=parent)
