"""Ending a conversation, and saying what to learn from a data source."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory.conversations.models import Thread
from memory.conversations.recording import check_address
from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models.spaces import Space
from memory.identity.spaces.policy import apply_policy
from memory.jobs import runner
from reflection.learning import backlog
from reflection.rules.models import LearningRule


@dataclass(frozen=True)
class Ended:
    rounds: int  # That are now being reflected on.


@transaction.atomic
def end_conversation(actor: Actor, *, data_source: str | None = None, conversation: str | None = None) -> Ended:
    """Harmless for one that has no rounds, and another round opens it again."""
    space = access.writable_space(actor, None)
    data_source, conversation = check_address(data_source, conversation)
    live = Thread.objects.filter(space=space, stream__imported=False, stream__data_source=data_source)
    if not (thread := live.filter(conversation=conversation).first()):
        return Ended(0)
    thread.ended_at = timezone.now()
    thread.save(update_fields=["ended_at"])
    audit.record(actor, "conversation.end", thread)
    if rounds := backlog.unreflected(thread.rounds.all()).count():
        runner.wake(backlog.JOB, space.id)
    return Ended(rounds)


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
