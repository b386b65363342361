from django.db import transaction
from django.db.models import QuerySet

from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.identity.spaces.policy import apply_policy
from reflection.rules.models import LearningRule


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
) -> LearningRule:
    checked = Space()
    apply_policy(checked, {"purpose": purpose, "learn_kinds": learn_kinds})
    rule = LearningRule.objects.update_or_create(
        space=access.writable_space(actor, space),
        data_source=check_name("data_source", data_source),
        defaults={"purpose": checked.purpose, "learn_kinds": checked.learn_kinds},
    )[0]
    audit.record(actor, "learning_rule.set", rule)
    return rule


@transaction.atomic
def delete_learning_rule(actor: Actor, *, learningrule_id: Reference) -> None:
    rule = access.get_writable(actor, LearningRule, learningrule_id)
    audit.record(actor, "learning_rule.delete", rule)
    rule.delete()
