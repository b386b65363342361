from memory import access, registry
from memory.access import Actor
from reflection.learning.backlog import due_rounds
from reflection.learning.models import LearningRule

registry.hold(LearningRule, erased_with="space")


@registry.counts_pending
def rounds_to_reflect_on(actor: Actor) -> int:
    return due_rounds(forced=False).filter(space__in=access.readable_space_ids(actor)).count()
