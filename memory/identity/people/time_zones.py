"""Someone who hasn't chosen a time zone gets a guess at first, and their browser's once that is known."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from memory.core.validators import time_zones
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import User

COOKIE = "daybook_zone"  # Set by zone.js.


def starting_zone(maker: User) -> str:
    """Returns the first zone of a person or an application that `maker` adds."""
    return maker.timezone if maker.timezone_chosen else str(settings.DAYBOOK_MACHINE_ZONE)


def take_browser_zone(actor: Actor, *, zone: str) -> bool:
    """The zone is taken only once, so that travel changes nothing. An unknown name leaves it to the next browser."""
    access.require_person(actor)
    unchosen = User.objects.filter(id=actor.user.id, timezone_chosen=False)
    return zone in time_zones() and bool(unchosen.update(timezone=zone, timezone_chosen=True))


def take_zone_from_cookie(request: HttpRequest, user: User, **_signal: Any) -> None:
    zone = request.COOKIES.get(COOKIE, "")
    if take_browser_zone(Actor(user), zone=zone):
        notice = _("Your time zone is %(zone)s, as in this browser. You can change it under Your account.")
        messages.info(request, notice % {"zone": zone})
