"""django-axes counts wrong passwords. It keeps no typed text here, since people put passwords in the name field."""

from collections.abc import Mapping
from typing import Any

from axes.attempts import get_cool_off_threshold
from axes.models import AccessAttempt
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from memory.identity.models import User


def digest_of_typed_name(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    return _digest((credentials or request.POST).get("username") or "")


def leave_out_the_request(instance: AccessAttempt, **_signal: Any) -> None:
    instance.get_data = instance.post_data = ""


def lift_lockout(username: str) -> None:
    AccessAttempt.objects.filter(username=_digest(username)).delete()


def erase_for(user: User) -> None:
    """The user may have typed any address that they ever had, so only attempts on someone else's account stay."""
    if tried := set(AccessAttempt.objects.values_list("username", flat=True)):
        others = User.objects.filter(application=None).exclude(id=user.id)
        guarded = {_digest(str(name)) for name in others.values_list("username", flat=True)}
        AccessAttempt.objects.filter(username__in=tried - guarded).delete()


def delete_expired() -> int:
    """Axes itself deletes old attempts only when somebody logs in."""
    return int(AccessAttempt.objects.filter(attempt_time__lte=get_cool_off_threshold()).delete()[0])


def _digest(name: str) -> str:
    return salted_hmac("daybook.failed_logins", name, algorithm="sha256").hexdigest()
