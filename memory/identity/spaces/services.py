import secrets
from typing import Unpack

from django.db import IntegrityError, transaction
from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils.text import slugify
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid
from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import PERSONAL_SLUG, Membership, Role, Space
from memory.identity.people.services import check_slug
from memory.identity.spaces.hooks import announce_fields
from memory.identity.spaces.policy import PolicyChanges, apply_policy


def list_spaces(actor: Actor) -> QuerySet[Space]:
    """Each space has the actor's `role`, which is None where a tenant admin is no member."""
    role = Subquery(Membership.objects.filter(space=OuterRef("id"), user=actor.user).values("role"))
    return (
        access.visible_spaces(actor)
        .annotate(role=Coalesce(role, Value(Role.READER.value)) if actor.user.application_id else role)
        .select_related("application")
        .order_by("kind", "name", "id")
    )


def get_space(actor: Actor, *, space: Reference) -> Space:
    return access.find_space(list_spaces(actor), space)


@transaction.atomic
def create_space(actor: Actor, *, name: str, slug: str = "", **policy: Unpack[PolicyChanges]) -> Space:
    access.require_space_maker(actor)
    space = Space(tenant_id=actor.user.tenant_id, kind=Space.Kind.SHARED, name=check_name("name", name))
    apply_policy(space, policy)
    _save(space, slug or _free_slug(space))
    Membership.objects.create(space=space, user=actor.user, role=Role.OWNER)
    audit.record(actor, "space.create", space)
    return get_space(actor, space=space.id)


@transaction.atomic
def update_space(
    actor: Actor, *, space: Reference, name: str | None = None, slug: str | None = None, **policy: Unpack[PolicyChanges]
) -> Space:
    found = lock_space(access.managed_space(actor, space))
    before = audit.snapshot(found, "name", "slug", *PolicyChanges.__annotations__)
    if name is not None:
        found.name = check_name("name", name)
    apply_policy(found, policy)
    _save(found, slug or found.slug)
    if found.profile_fields != before["profile_fields"]:
        announce_fields(found)
    audit.record(actor, "space.update", found, changes=audit.changes_since(before, found))
    return get_space(actor, space=found.id)


def lock_space(space: Space) -> Space:
    return access.get(Space.objects.select_for_update(no_key=True), space.id)


def _save(space: Space, slug: str) -> None:
    if space.is_personal != (slug == PERSONAL_SLUG):
        raise Invalid("slug", _('"personal" is the short name of every personal space, and of no other.'))
    space.slug = check_slug(slug)
    try:
        with transaction.atomic():
            space.save()
    except IntegrityError:
        raise Conflict(_("A space with this short name exists.")) from None


def _free_slug(space: Space) -> str:
    slug = slugify(space.name, allow_unicode=True)[:50] or "space"
    taken = slug == PERSONAL_SLUG or Space.objects.filter(tenant_id=space.tenant_id, slug=slug).exists()
    return f"{slug}-{secrets.token_hex(3)}" if taken or access.as_uuid(slug) else slug
