from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from memory.conversations.models import Thread
from memory.conversations.recording import check_address
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.jobs import runner
from reflection.learning import backlog


@dataclass(frozen=True)
class Ended:
    rounds: int  # How many are now being reflected on.


@transaction.atomic
def end_conversation(actor: Actor, *, data_source: str | None = None, conversation: str | None = None) -> Ended:
    """Ending a conversation that has no rounds does nothing, and a later round opens an ended one again."""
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
