from django.db.models import QuerySet

from memory.conversations.models import Round
from memory.erasure.hooks import Erased
from memory.identity.access import Actor
from memory.language.restatements.restating import Statement
from reflection.profile.merging import untouched
from reflection.profile.models import ProfileLine


def erase_lines(erased: Erased) -> None:
    """A line that was added by hand has no memory to go with."""
    if erased.quotes:
        statement, lines = Statement(erased.quotes), ProfileLine.objects.filter(space=erased.space, memory=None)
        lines.filter(id__in=[line.id for line in lines if statement.repeats(line.text)]).delete()


def forget_traits(actor: Actor, rounds: QuerySet[Round]) -> int:
    """Traits are worked out again from what is left, so they don't count as erased."""
    untouched().filter(space__in=rounds.values("space")).exclude(trait="").delete()
    return 0
