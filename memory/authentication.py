"""From a request's headers to an actor, the same for every way in."""

from django.conf import settings
from django.http import HttpRequest

from memory import rates
from memory.access import Actor, Delegate
from memory.applications.users import act_for, inspect_user
from memory.errors import Forbidden, Invalid, Unauthenticated
from memory.keys.services import KEY_PREFIX, use_key
from memory.oauth.services import actor_for_access_token
from memory.oauth.tokens import TOKEN_PREFIX
from memory.people.login import actor_for_token


def authenticate(request: HttpRequest) -> Actor:
    caller, external_id = _identify(request), _header(request, "Daybook-User")
    if isinstance(caller, Delegate):
        caller = act_for(caller, external_id=external_id, zone=_header(request, "Daybook-Timezone"))
    elif external_id:
        # Ignoring the header would put every end user's data into the key holder's own space.
        raise Invalid("Daybook-User", "Only a delegate key may act for another user.")
    rates.count(str(caller.user.id), settings.DAYBOOK_RATE_LIMIT)
    if inspected := _header(request, "Daybook-Inspect"):
        # Recall and session start leave receipts and count as use, so a look would change what it looks at.
        if request.method != "GET" and request.path != "/api/v1/search":
            raise Forbidden("An inspector may only read and search.")
        return inspect_user(caller, user_id=inspected)
    return caller


def authenticate_user_or_application(request: HttpRequest) -> Actor | Delegate:
    caller = _identify(request)
    who = caller.user if isinstance(caller, Actor) else caller.application
    rates.count(str(who.id), settings.DAYBOOK_RATE_LIMIT)
    return caller


def _identify(request: HttpRequest) -> Actor | Delegate:
    match request.META.get("HTTP_AUTHORIZATION", "").split():
        case [scheme, token] if scheme.lower() == "bearer":
            pass
        case _:
            raise Unauthenticated('Send the header "Authorization: Bearer TOKEN", with an agent key or a JWT.')
    if token.startswith(TOKEN_PREFIX):
        return actor_for_access_token(token, resource=request.build_absolute_uri(request.path))
    if not token.startswith(KEY_PREFIX):
        return actor_for_token(token)
    key = use_key(token)
    if key.application:
        return Delegate(key, key.application)
    assert key.user  # A constraint gives every key one holder.
    return Actor(key.user, key)


def _header(request: HttpRequest, name: str) -> str:
    try:
        # WSGI hands over a header's bytes as Latin-1.
        return request.headers.get(name, "").encode("latin-1").decode()
    except UnicodeError:
        raise Invalid(name, "Must be UTF-8.") from None
