"""This module turns a request's headers into an actor, in the same way for every way in."""

from dataclasses import replace
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import get_language_from_request

from memory.core import admission, ratelimit
from memory.core.errors import Forbidden, Invalid, Unauthenticated
from memory.identity.access import Actor, Delegate
from memory.identity.applications.users import act_for, inspect_user
from memory.identity.keys import KEY_PREFIX, use_key
from memory.identity.oauth.services import TOKEN_PREFIX, actor_for_access_token
from memory.identity.people.login import actor_for_token

_ENCODED = b"UTF-8''"


def authenticate(request: HttpRequest) -> Actor:
    caller, external_id = identify(request), _header(request, "Daybook-User")
    holder = caller.user if isinstance(caller, Actor) else caller.application
    admission.admit(holder.tenant_id, (holder.id, external_id))
    if isinstance(caller, Delegate):
        caller = act_for(caller, external_id=external_id, zone=_header(request, "Daybook-Timezone"))
    elif external_id:
        # Ignoring the header would put every end user's data into the key holder's own space.
        raise Invalid("Daybook-User", "Only a delegate key may act for another user.")
    ratelimit.count(str(caller.user.id), settings.DAYBOOK_RATE_LIMIT)
    if inspected := _header(request, "Daybook-Inspect"):
        # Recall and session start leave receipts and count as use, so a look would change what it looks at.
        if request.method != "GET" and request.path != "/api/v1/search":
            raise Forbidden("An inspector may only read and search.")
        caller = inspect_user(caller, user_id=inspected)
    # Node's fetch sends "*" unasked.
    if request.META.get("HTTP_ACCEPT_LANGUAGE", "").strip() in ("", "*"):
        return caller
    return replace(caller, language=get_language_from_request(request))


def authenticate_user_or_application(request: HttpRequest) -> Actor | Delegate:
    caller = identify(request)
    who = caller.user if isinstance(caller, Actor) else caller.application
    admission.admit(who.tenant_id, (who.id, ""))
    ratelimit.count(str(who.id), settings.DAYBOOK_RATE_LIMIT)
    return caller


def identify(request: HttpRequest) -> Actor | Delegate:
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
    """A header that wasn't sent reads as empty. Text beyond ASCII comes percent-encoded after `UTF-8''` (RFC 8187)."""
    value = request.headers.get(name)
    if value is None:
        return ""
    try:
        # WSGI hands over a header's bytes as Latin-1.
        sent = value.encode("latin-1")
        is_encoded = sent.upper().startswith(_ENCODED)
        text = (unquote_to_bytes(sent[len(_ENCODED) :]) if is_encoded else sent).decode()
    except UnicodeError:
        raise Invalid(name, "Must be UTF-8.") from None
    if not text:
        # The web server empties a header that holds a byte beyond ASCII. Taken as absent, it would pool such users.
        raise Invalid(name, "Is empty, or isn't ASCII. Send other text percent-encoded after UTF-8'': UTF-8''Jos%C3%A9")
    return text
