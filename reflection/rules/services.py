from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.identity.spaces.hooks import announce_fields
from memory.identity.spaces.policy import PolicyChanges, apply_policy
from memory.identity.spaces.services import lock_space
from reflection.rules.models import LearningRule


class RuleSettings(TypedDict, total=False):
    purpose: str
    learn_kinds: list[str] | None
    profile_fields: Sequence[Mapping[str, Any]]
    categories: Sequence[Mapping[str, Any]]


def list_learning_rules(actor: Actor, *, space: Reference | None = None) -> QuerySet[LearningRule]:
    rules = access.readable(actor, LearningRule).select_related("space").order_by("data_source", "id")
    return rules.filter(space=access.readable_space(actor, space)) if space else rules


@transaction.atomic
def set_learning_rule(
    actor: Actor,
    *,
    data_source: str,
    space: Reference | None = None,
    purpose: str = "",
    learn_kinds: list[str] | None = None,
    profile_fields: Sequence[Mapping[str, Any]] = (),
    categories: Sequence[Mapping[str, Any]] = (),
) -> LearningRule:
    """Replaces the data source's whole rule."""
    settings = checked_settings(
        {"purpose": purpose, "learn_kinds": learn_kinds, "profile_fields": profile_fields, "categories": categories}
    )
    home, data_source = access.writable_space(actor, space), check_name("data_source", data_source)
    old = LearningRule.objects.select_for_update().filter(space=home, data_source=data_source).first()
    rule = LearningRule.objects.update_or_create(space=home, data_source=data_source, defaults=settings)[0]
    if rule.profile_fields != (old.profile_fields if old else []):
        announce_fields(home)
    changes = audit.changes_since(audit.snapshot(old or LearningRule(), *settings), rule)
    audit.record(actor, "learning_rule.set", rule, added=old is None, changes=changes)
    return rule


@transaction.atomic
def add_learning_rule(
    actor: Actor, *, data_source: str, space: Reference | None = None, **settings: Unpack[RuleSettings]
) -> LearningRule:
    """Unlike `set_learning_rule`, it refuses to replace a rule."""
    home = lock_space(access.writable_space(actor, space))
    if old := LearningRule.objects.filter(space=home, data_source=check_name("data_source", data_source)).first():
        reason = _("%(source)s already has a rule in this space. Edit that rule, or delete it first.")
        raise Conflict(reason % {"source": old.data_source}, details={"id": old.id})
    return set_learning_rule(actor, data_source=data_source, space=home.id, **settings)


@transaction.atomic
def delete_learning_rule(actor: Actor, *, learningrule_id: Reference) -> None:
    rule = access.get_writable(actor, LearningRule, learningrule_id)
    audit.record(actor, "learning_rule.delete", rule)
    rule.delete()
    if rule.profile_fields:
        announce_fields(rule.space)


def checked_settings(given: PolicyChanges) -> dict[str, Any]:
    """A rule's settings are checked like a policy's."""
    checked = Space()
    apply_policy(checked, given)
    return {name: getattr(checked, name) for name in given}
