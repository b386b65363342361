import json
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.utils.encoders import JSONEncoder

from memory.core import sql
from memory.core.errors import Conflict
from memory.core.validators import check_name
from memory.identity.access import Actor
from memory.identity.models import StoredReply

LIFETIME = timedelta(days=7)
REUSED, REPLY_ERASED = "idempotency_key_reused", "already_applied"

_CLAIM = """
    INSERT INTO memory_storedreply (id, created_at, user_id, key_digest, request_digest)
    VALUES (%(id)s, %(now)s, %(user)s, %(key)s, %(request)s) ON CONFLICT DO NOTHING
"""
_KEEP = "UPDATE memory_storedreply SET reply = %(reply)s WHERE id = %(id)s"


@transaction.atomic
def apply_once(
    actor: Actor,
    *,
    key: str,
    request: str,
    act: Callable[[], Any],
    secrets: Collection[str] = (),
    counts: Callable[[Any], bool] = lambda _reply: True,
) -> Any:
    """Runs `act` unless this key has run it before, in which case its first reply is given again.

    The record commits with the act, so a parallel twin waits on the unique index, and a failed act leaves no record.
    Nor does one whose reply `counts` turns down.
    """
    check_name("Idempotency-Key", key, length=255)
    key_digest, request_digest = _digest(f"{actor.key.id if actor.key else ''}:{key}"), _digest(request)
    row = {"id": uuid4(), "now": timezone.now(), "user": actor.user.id, "key": key_digest, "request": request_digest}
    if sql.execute(_CLAIM, row):
        reply = act()
        if not counts(reply):
            StoredReply.objects.filter(user=actor.user, key_digest=key_digest).delete()
            return reply
        kept = json.dumps({**reply, **dict.fromkeys(secrets)} if secrets else reply, cls=JSONEncoder)
        sql.execute(_KEEP, {"id": row["id"], "reply": kept})
        return reply
    stored = StoredReply.objects.get(user=actor.user, key_digest=key_digest)
    if stored.request_digest != request_digest:
        raise Conflict("This Idempotency-Key was already used for another request.", code=REUSED)
    if stored.reply is None:
        raise Conflict("This request was already applied, and its reply has since been erased.", code=REPLY_ERASED)
    return json.loads(stored.reply)


def delete_expired() -> int:
    return StoredReply.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()[0]


def _digest(text: str) -> str:
    return salted_hmac("daybook.idempotency", text, algorithm="sha256").hexdigest()
