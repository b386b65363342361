import logging
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from memory.core import ratelimit
from memory.core.errors import NotFound, RateLimited
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import User
from memory.identity.people import services as people

logger = logging.getLogger(__name__)

MAILS_PER_PERSON = "3/hour"


@dataclass(frozen=True)
class ResetLink:
    path: str


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        state = super()._make_hash_value(user, timestamp)
        return f"{user.reset_generation}:{state}" if user.reset_generation else state


@transaction.atomic
def make_link(actor: Actor, *, user_id: Reference) -> ResetLink:
    user = people.get_user(actor, user_id=user_id)
    access.require_power_over(actor, user)
    audit.record(actor, "user.make_reset_link", user)
    return ResetLink(_path(user))


def can_mail() -> bool:
    """The address in the mail must be the operator's: a request's Host header is the sender's to choose."""
    return bool(settings.DAYBOOK_EMAIL_URL and settings.DAYBOOK_PUBLIC_URL)


def mail_link(name_or_address: str) -> None:
    """The caller never learns whether there is such a person."""
    if not can_mail():
        return
    named = User.objects.filter(Q(username=name_or_address) | Q(email__iexact=name_or_address))
    for user in named.filter(is_active=True).exclude(email=""):
        if user.has_usable_password():
            _mail(user)


def find(user_id: Reference, token: str) -> User:
    user = User.objects.filter(id=user_id, is_active=True, application=None).first()
    if user is None or not _Tokens().check_token(user, token):
        raise NotFound(_("link"))
    return user


@transaction.atomic
def reset(user_id: Reference, token: str, *, password: str) -> None:
    user = find(user_id, token)
    people.set_password(user, password)
    user.save(update_fields=["password"])
    audit.record(Actor(user), "user.reset_password", user)


def _mail(user: User) -> None:
    text = render_to_string(
        "memory/identity/accounts/reset_mail.txt",
        {"name": user.name, "link": settings.DAYBOOK_PUBLIC_URL + _path(user)},
    )
    with suppress(RateLimited):
        ratelimit.count(f"reset-mail:{user.id}", MAILS_PER_PERSON)
        # Waiting for the mail server would tell by the delay that the account exists.
        Thread(target=_send, args=(_("Reset your Daybook password"), text, user.email)).start()


def _send(subject: str, text: str, address: str) -> None:
    try:
        send_mail(subject, text, None, [address])
    except OSError as error:
        logger.error("A password reset mail could not be sent: %s", type(error).__name__)


def _path(user: User) -> str:
    return reverse("reset_password", args=[user.id, _Tokens().make_token(user)])
