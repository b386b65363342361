from typing import Any

from django.db.models import Model, Q, QuerySet
from django.dispatch import receiver

from memory import registry
from memory.erasure.restating import Statement
from memory.exports.ports import Key, Port, register
from memory.memories.ledger import memories_changed
from memory.memories.models import Memory
from memory.rounds import signals as round_events
from memory.rounds.models import Round
from memory.spaces.models import Space
from reflection.profile import merging
from reflection.profile.models import ProfileLine, ProfileProgress

registry.hold(ProfileLine, erased_with="space")
registry.hold(ProfileProgress, erased_with="space", left_out_of_export="It is only a counter.")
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


@registry.on_erasure
def erase_lines(erased: registry.Erased) -> None:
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
