import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core import disk, sql
from memory.core.errors import Invalid, Unauthenticated
from memory.core.validators import check_choice, check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import AgentKey, Application, User
from memory.identity.people.services import get_user

KEY_PREFIX = "dbk_"
# A write on every request would make reads wait for the disk.
LAST_USED_PRECISION = timedelta(minutes=1)

_KEY_AND_HOLDER = f"""
    SELECT {sql.columns(AgentKey)}, {sql.columns(User)}, {sql.columns(Application)} FROM memory_agentkey
    LEFT JOIN memory_user ON memory_user.id = memory_agentkey.user_id
    LEFT JOIN memory_application ON memory_application.id = memory_agentkey.application_id
    WHERE digest = %(digest)s
"""


@dataclass(frozen=True)
class NewKey:
    key: AgentKey
    secret: str


@dataclass(frozen=True)
class KeyOutline:
    scope: AgentKey.Scope
    created_at: datetime
    expires_at: datetime | None
    key: AgentKey | None  # None if it is someone else's.


def list_keys(actor: Actor) -> QuerySet[AgentKey]:
    return access.visible_keys(actor).filter(revoked_at=None).order_by("-created_at", "id")


def list_keys_of(actor: Actor, *, user_id: Reference) -> list[KeyOutline]:
    held = access.keys_known_of(actor, get_user(actor, user_id=user_id)).filter(revoked_at=None)
    visible = set(list_keys(actor).values_list("id", flat=True))
    return [
        KeyOutline(AgentKey.Scope(key.scope), key.created_at, key.expires_at, key if key.id in visible else None)
        for key in held.order_by("-created_at", "id")
    ]


def get_key(actor: Actor, *, key_id: Reference) -> AgentKey:
    return access.get(list_keys(actor), key_id)


@transaction.atomic
def create_key(
    actor: Actor,
    *,
    name: str,
    scope: str,
    spaces: Sequence[Reference] | None = None,
    application: Reference | None = None,
    expires_at: datetime | None = None,
) -> NewKey:
    access.require_person(actor)
    check_choice("scope", scope, AgentKey.Scope.values)
    if (scope == AgentKey.Scope.DELEGATE) != (application is not None):
        raise Invalid("application", _("A delegate key names an application, and no other key does."))
    if application and spaces is not None:
        raise Invalid("spaces", _("A delegate key reads the spaces that its application lists."))
    if expires_at and expires_at <= timezone.now():
        raise Invalid("expires_at", _("Must be in the future."))
    secret = KEY_PREFIX + secrets.token_hex(24)
    key = AgentKey.objects.create(
        user=None if application is not None else actor.user,
        application=access.managed_application(actor, application) if application is not None else None,
        name=check_name("name", name),
        scope=scope,
        space_ids=_space_ids(actor, spaces),
        prefix=secret[:10],
        digest=hash_secret(secret),
        expires_at=expires_at,
    )
    audit.record(actor, "key.create", key, scope=scope, user=key.user_id)
    return NewKey(key, secret)


@transaction.atomic
def revoke_key(actor: Actor, *, key_id: Reference) -> None:
    key = get_key(actor, key_id=key_id)
    key.revoked_at = timezone.now()
    key.save(update_fields=["revoked_at"])
    audit.record(actor, "key.revoke", key, user=key.user_id)


def use_key(secret: str) -> AgentKey:
    key = _find(hash_secret(secret))
    if key is None or not key.is_live or (key.user and not key.user.is_active):
        raise Unauthenticated("The key is wrong, revoked or expired.")
    record_use(key)
    return key


def record_use(key: AgentKey) -> None:
    """Skips a key that is being changed, since a request must not wait before it counts as its tenant's."""
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > LAST_USED_PRECISION:
        free = AgentKey.objects.filter(id=key.id).select_for_update(skip_locked=True, no_key=True)
        with disk.skipped_if_full(), transaction.atomic():
            AgentKey.objects.filter(id__in=free.values("id")).update(last_used_at=now)


def _find(digest: str) -> AgentKey | None:
    if not (rows := sql.fetch(_KEY_AND_HOLDER, {"digest": digest})):
        return None
    row = iter(rows[0])
    key = sql.next_instance(AgentKey, row)
    assert key  # Only its holders are outer joins.
    key.user, key.application = sql.next_instance(User, row), sql.next_instance(Application, row)
    return key


def _space_ids(actor: Actor, spaces: Sequence[Reference] | None) -> list[UUID] | None:
    if spaces is None:
        return None
    if not spaces:
        raise Invalid("spaces", _("List at least one space, or leave this out to reach all of yours."))
    return sorted({access.readable_space(actor, space).id for space in spaces})


def hash_secret(secret: str) -> str:
    # 192 random bits can't be guessed, so a slow password hash would add only delay.
    return hashlib.sha256(secret.encode()).hexdigest()
