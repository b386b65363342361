"""Hears the memories that came from no conversation: those that were written, edited or brought back."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import QuerySet

from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.hearing import changes, judging, signals
from reflection.reader import loading

Status = Memory.Status


def unheard() -> QuerySet[Memory]:
    """With no reader they wait, and nothing is owed."""
    return Memory.objects.exclude(unheard="") if loading.is_ready() else Memory.objects.none()


def hear(space_id: str) -> Iterator[Counter[str]]:
    """Takes what is new before what an upgrade left, each in the order said. Yields each memory's counts."""
    waiting = unheard().filter(space=space_id).select_related("space").order_by("unheard", "at")
    while (said := waiting.first()) and (reader := loading.get()):
        is_live = said.status in (Status.ACCEPTED, Status.PENDING)
        verdicts = judging.judge(reader, said, said.text) if is_live else judging.Verdicts()
        is_new = said.unheard == Memory.Unheard.NEW
        ended = [judging.verdict_on(reader, said.text, each) for each in said.supersedes.all() if is_new]
        counts: Counter[str] = Counter()
        with open_ledger(said.space) as ledger:
            if (current := Memory.objects.filter(id=said.id, text=said.text).first()) is not None:
                Memory.objects.filter(id=said.id).update(unheard="")
                changes.undo_wrong_patterns(ledger, current, ended)
                counts.update(changes.apply(ledger, current, verdicts, may_end=is_new))
                if is_new and current.status == Status.ACCEPTED and current.method == Memory.Method.DIRECT:
                    counts.update(signals.apply(ledger, current, current.text, verdicts))
        yield counts
