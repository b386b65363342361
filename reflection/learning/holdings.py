from memory.identity import access, data_policy
from memory.identity.access import Actor
from reflection.learning.backlog import due_rounds
from reflection.rules.models import LearningRule

data_policy.hold(LearningRule, erased_with="space")


@data_policy.counts_pending
def rounds_to_reflect_on(actor: Actor) -> int:
    return due_rounds(forced=False).filter(space__in=access.readable_space_ids(actor)).count()
