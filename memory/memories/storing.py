"""Every new memory comes in through `store`, whether it is written, learned or shared."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from memory.memories import corrections, events, matching, suppression
from memory.memories.ledger import Ledger
from memory.memories.models import Category, Memory, MemoryChange, MemorySource

Reason, Status = MemoryChange.Reason, Memory.Status

MOST_SOURCES_WITHOUT_MESSAGE = 20


def store(
    ledger: Ledger,
    memory: Memory,
    sources: Sequence[MemorySource],
    *,
    reason: str,
    category: str = "",
    twin: Memory | None = None,
    other_wordings: Sequence[str] = (),
    despite_suppression: bool = False,
) -> Memory | None:
    """Takes unsaved rows. Returns the new memory, or the twin that it strengthened, or None if it is suppressed.

    Words that an edit replaced are suppressed too, when they come from a conversation.
    """
    # A part of a memory that was in force has been reviewed with it.
    if ledger.space.policy.hold_for_review and reason != Reason.SPLIT:
        memory.status = Status.PENDING
    if memory.kind == Memory.Kind.EVENT and not memory.happened_on:
        memory.happened_on = events.day_of(memory, memory.text)
    is_heard = any(source.message_id for source in sources) and reason != Reason.SPLIT
    twin = twin or matching.find_twin(ledger, memory)
    if is_heard and (not twin or twin.version > 1) and (found := matching.find_edited_twin(ledger, memory)):
        edited, version = found
        if twin in (None, edited):
            # A source backs the text that its memory had when the source was created.
            for source in sources:
                source.created_at = version.created_at
            _file_under(ledger, edited, sources)
            return None
    if twin:
        _strengthen(ledger, twin, memory, sources)
        return twin
    wordings = [*other_wordings, *suppression.standalone_quotes(sources)]
    if not despite_suppression and suppression.is_suppressed(memory, wordings):
        if is_heard and (rejected := suppression.find_rejected(memory, wordings)):
            _file_under(ledger, rejected, sources)
        return None
    memory.category = find_category(ledger, category or f"{memory.kind}s")
    ledger.add(memory, reason)
    _attach(memory, sources)
    if memory.status == Status.ACCEPTED:
        corrections.settle(ledger, memory)
    return memory


def find_category(ledger: Ledger, name: str) -> Category:
    """A category is made on first use. Letter case doesn't tell two apart."""
    found = Category.objects.filter(space=ledger.space, name__iexact=name).first()
    return found or Category.objects.get_or_create(space=ledger.space, name=name)[0]


def _strengthen(ledger: Ledger, twin: Memory, restatement: Memory, sources: Sequence[MemorySource]) -> None:
    fields: dict[str, Any] = {
        "times_said": twin.times_said + 1,
        "touched_at": timezone.now(),
        "confidence": max(twin.confidence, restatement.confidence),
        "restated_at": max(twin.last_said_at, restatement.at),
    }
    if restatement.at < twin.at:
        fields["at"] = restatement.at
    if twin.happened_on and twin.amount is None:  # These words may give it.
        fields |= {"amount": restatement.amount, "unit": restatement.unit, "unread": Memory.Unread.ALL}
    if twin.stage != Memory.Stage.ACTIVE:
        fields["stage"] = Memory.Stage.ACTIVE
    if (metadata := restatement.metadata | twin.metadata) != twin.metadata:
        fields["metadata"] = metadata
    if twin.status == Status.PENDING and restatement.status == Status.ACCEPTED and not twin.conflicts_with_id:
        fields["status"] = Status.ACCEPTED
    ledger.change(twin, Reason.RESTATED, **fields)
    if any(source.message_id for source in sources) or twin.sources.count() < MOST_SOURCES_WITHOUT_MESSAGE:
        _attach(twin, [source for source in sources if not source.is_context])
    if twin.status == restatement.status == Status.ACCEPTED:
        corrections.settle(ledger, twin)


def _file_under(ledger: Ledger, memory: Memory, sources: Sequence[MemorySource]) -> None:
    """Ties words to the memory in which someone turned them down, so that recall treats their message like the first.

    They count as a time said, since taking back their round takes one off.
    """
    ledger.change(memory, Reason.RESTATED, times_said=memory.times_said + 1)
    _attach(memory, [source for source in sources if not source.is_context])


def _attach(memory: Memory, sources: Sequence[MemorySource]) -> None:
    for source in sources:
        source.memory = memory
    MemorySource.objects.bulk_create(sources)
