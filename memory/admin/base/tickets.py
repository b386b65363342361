"""Every form that posts carries a signed ticket: whom it was shown to, a nonce, and digests of what it showed."""

import json
import secrets
import time
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from django.core import signing
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from memory.identity.idempotency import LIFETIME

FIELD = "ticket"
TOKENS = (FIELD, "csrfmiddlewaretoken")
_SALT = "daybook.ticket"


@dataclass(frozen=True)
class Ticket:
    user: str
    page: str  # Where the form is, which isn't always where it posts.
    digests: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # Of the fields that hold typed text.
    secret_fields: list[str] = field(default_factory=list)
    rows: str = ""  # The digest of the ids of the rows that a list, or a bulk action's form, counted.
    nonce: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    # The browser keeps a draft under this name, until a ticket that has it is accepted.
    draft: str = field(default_factory=lambda: secrets.token_urlsafe(6))
    issued: int = field(default_factory=lambda: int(time.time()))

    @property
    def expired(self) -> bool:
        """After this long, nothing remembers whether the nonce was used."""
        return time.time() - self.issued >= LIFETIME.total_seconds()

    def renewed(self) -> Self:
        return replace(self, nonce=secrets.token_urlsafe(16), issued=int(time.time()))

    def signed(self) -> str:
        return signing.Signer(salt=_SALT).sign_object(asdict(self), compress=True)


def issue(request: HttpRequest, **about_fields: Any) -> Ticket:
    posted = posted_ticket(request)
    return Ticket(_user_of(request), posted.page if posted else request.get_full_path(), **about_fields)


def posted_ticket(request: HttpRequest) -> Ticket | None:
    """Returns the ticket that came with the request, whoever it belongs to."""
    try:
        return Ticket(**signing.Signer(salt=_SALT).unsign_object(request.POST.get(FIELD, "")))
    except signing.BadSignature:
        return None


def own_ticket(request: HttpRequest) -> Ticket | None:
    ticket = posted_ticket(request)
    return ticket if ticket and ticket.user == _user_of(request) else None


def digest(value: Any) -> str:
    """Gives an initial value the same digest as the text that a browser sends back for it."""
    return salted_hmac(_SALT, json.dumps(as_sent(value)), algorithm="sha256").hexdigest()[:16]


def as_sent(value: Any) -> str | list[str]:
    if isinstance(value, list | tuple):
        return sorted(map(str, value))
    if value is None or isinstance(value, bool):
        return "on" if value else ""
    return str(value).replace("\r\n", "\n").replace("\r", "\n")


def _user_of(request: HttpRequest) -> str:
    return str(request.user.pk or "")
