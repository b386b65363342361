from typing import Any

from django.db.models import Model, Q, QuerySet
from django.dispatch import receiver

from memory.conversations import hooks as round_events
from memory.conversations.models import Round
from memory.identity import data_policy
from memory.identity.models.spaces import Space
from memory.language.restatements.restating import Statement
from memory.memories.ledger import memories_changed
from memory.memories.models import Memory
from memory.transfer.exports.ports import Key, Port, register
from reflection.profile import merging
from reflection.profile.models import ProfileLine, ProfileProgress

data_policy.hold(ProfileLine, erased_with="space")
data_policy.hold(ProfileProgress, erased_with="space", left_out_of_export="It is only a counter.")
register(
    ProfileLine,
    Port(
        keys=[
            Key(["memory"], Q(memory__isnull=False)),
            Key(["trait"], ~Q(trait="")),
            Key(["section", "text", "memory"]),
        ]
    ),
)


@data_policy.on_erasure
def erase_lines(erased: data_policy.Erased) -> None:
    """A line that was added by hand has no memory to go with."""
    if erased.quotes:
        statement, lines = Statement(erased.quotes), ProfileLine.objects.filter(space=erased.space, memory=None)
        lines.filter(id__in=[line.id for line in lines if statement.repeats(line.text)]).delete()


@receiver(memories_changed)
def follow_memories(space: Space, memories: list[Memory], **_: Any) -> None:
    merging.merge_memories(space, memories)


@receiver(round_events.erase_learned)
def forget_traits(rounds: QuerySet[Round], **_: Any) -> dict[type[Model], int]:
    merging.forget_traits(rounds)
    return {}
