from memory import access, registry
from memory.access import Actor
from reflection.lifecycle.ageing import recalled_since_fading
from reflection.lifecycle.models import StageCount, Thresholds

registry.hold(Thresholds, erased_with="space")
registry.hold(StageCount, erased_with="space", left_out_of_export="Figures for a chart, with no content.")


@registry.counts_pending
def memories_to_revive(actor: Actor) -> int:
    return recalled_since_fading().filter(space__in=access.readable_space_ids(actor)).count()
