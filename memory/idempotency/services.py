import json
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.utils.encoders import JSONEncoder

from memory.access import Actor
from memory.errors import Conflict
from memory.idempotency.models import StoredReply
from memory.limits import check_name

LIFETIME = timedelta(days=7)


@transaction.atomic
def apply_once(actor: Actor, *, key: str, request: str, act: Callable[[], Any], secrets: Collection[str] = ()) -> Any:
    """Runs `act` unless this key has run it before, in which case its first reply is given again.

    The record commits with the act, so a parallel twin waits on the unique index, and a failed act leaves no record.
    """
    check_name("Idempotency-Key", key, length=255)
    request_digest = _digest(request)
    stored, is_first = StoredReply.objects.get_or_create(
        user=actor.user,
        key_digest=_digest(f"{actor.key.id if actor.key else ''}:{key}"),
        defaults={"request_digest": request_digest},
    )
    if is_first:
        reply = act()
        stored.reply = json.dumps({**reply, **dict.fromkeys(secrets)} if secrets else reply, cls=JSONEncoder)
        stored.save(update_fields=["reply"])
        return reply
    if stored.request_digest != request_digest:
        raise Conflict("This Idempotency-Key was already used for another request.", code="idempotency_key_reused")
    if stored.reply is None:
        raise Conflict("This request was already applied, and its reply has since been erased.", code="already_applied")
    return json.loads(stored.reply)


def delete_expired() -> int:
    return StoredReply.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()[0]


def _digest(text: str) -> str:
    return salted_hmac("daybook.idempotency", text, algorithm="sha256").hexdigest()
