from memory import access, registry
from memory.access import Actor
from reflection.dream.models import Dream, DreamChange, DreamSource

_LOG = "A log. The results and their sources are memories, and exported as such."

registry.hold(Dream, erased_with="space", left_out_of_export=_LOG)
registry.hold(DreamChange, erased_with="dream__space", left_out_of_export=_LOG)
registry.hold(DreamSource, erased_with="change__dream__space", left_out_of_export=_LOG)


@registry.counts_pending
def unfinished_runs(actor: Actor) -> int:
    return access.readable(actor, Dream).filter(finished_at=None).count()
