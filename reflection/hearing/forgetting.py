"""Carries out "forget that". What is meant goes to the trash, from where it can be restored."""

from collections.abc import Iterator

from django.db.models import F

from memory.conversations.models import Message
from memory.memories import corrections
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange
from reflection.extraction.candidates import Heard
from reflection.hearing.judging import Verdicts
from reflection.signals.models import Signal

Status = Memory.Status

MEANT = 0.5
_LONGEST_OPENING = 10  # In bytes: "Oops." says nothing that could be meant.
_NAMES_NOTHING = 30  # Nor does "Actually, forget that", whatever the judge makes of it.


def forget(ledger: Ledger, heard: Heard, message: Message, verdicts: Verdicts) -> Iterator[str]:
    theirs = Memory.objects.filter(space=ledger.space, author=message.round.author_id)
    live = Signal.objects.filter(space=ledger.space, closed_as="")
    memory_ids = [each.memory.id for each in verdicts.earlier if each.bearing.forget >= MEANT]
    signal_ids = [signal.id for signal, bearing in verdicts.signals if bearing.forget + bearing.ends >= MEANT]
    if heard.leans and (len(heard.quote.encode()) <= _NAMES_NOTHING or not (memory_ids or signal_ids)):
        # With nothing named, it is what they said last: in this message, or else in the one before.
        said = Message.objects.filter(thread=message.thread_id, role=message.role, speaker=message.speaker)
        is_first = len(message.content.partition(heard.quote)[0].encode()) <= _LONGEST_OPENING
        last = said.filter(sequence__lte=message.sequence - is_first).order_by("-sequence")[:1]
        memory_ids = list(theirs.filter(sources__message__in=last).values_list("id", flat=True))
        signal_ids = list(live.filter(sources__message__in=last).values_list("id", flat=True))
    # The oldest go first, so that trashing a correction brings back nothing that is meant too.
    for memory in theirs.filter(id__in=memory_ids).exclude(status__in=[Status.TRASHED, Status.REJECTED]).order_by("at"):
        memory.refresh_from_db()
        corrections.take_out_of_force(ledger, memory, status=Status.TRASHED, reason=MemoryChange.Reason.FORGOTTEN)
        yield "forgotten"
    live.filter(id__in=signal_ids).update(closed_as=Signal.Status.TRASHED, version=F("version") + 1)
