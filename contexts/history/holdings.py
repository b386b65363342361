from memory.conversations.models import Round
from memory.identity import access, data_policy
from memory.identity.access import Actor


@data_policy.counts_pending
def summaries_owed(actor: Actor) -> int:
    return access.readable(actor, Round).filter(summary_due=True).count()
