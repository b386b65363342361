from memory import access, registry
from memory.access import Actor
from memory.rounds.models import Round


@registry.counts_pending
def summaries_owed(actor: Actor) -> int:
    return access.readable(actor, Round).filter(summary_due=True).count()
