"""This module finds a memory's twin and its conflicts. Neither crosses speaker, data source, project or day."""

from collections.abc import Iterable

from django.db.models import Q

from memory.language import statements
from memory.memories import events
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange

Status = Memory.Status

MOST_COMPARED = 200


def find_twin(ledger: Ledger, memory: Memory) -> Memory | None:
    """A superseded twin counts only for words said before it ended: said later, they are news again."""
    eligible = Q(status__in=[Status.ACCEPTED, Status.PENDING]) | Q(status=Status.SUPERSEDED, ended_at__gt=memory.at)
    twins = _filed_under(ledger, memory, statements.read(memory.text).twin_keys, eligible)
    return min(twins, key=lambda twin: twin.status == Status.SUPERSEDED, default=None)


def find_rejected_twin(ledger: Ledger, memory: Memory) -> Memory | None:
    twins = _filed_under(ledger, memory, statements.read(memory.text).twin_keys, Q(status=Status.REJECTED))
    return next(iter(twins), None)


def find_edited_twin(ledger: Ledger, memory: Memory) -> tuple[Memory, MemoryChange] | None:
    """Finds a memory that had these words until it was edited, and holds here. Also gives a version that had them."""
    keys = set(statements.read(memory.text).twin_keys)
    found = Memory.objects.filter(
        Q(project=None) | Q(project=memory.project_id),
        data_source__in=["", memory.data_source],
        status__in=[Status.ACCEPTED, Status.PENDING],
        happened_on=memory.happened_on,
        lookup_keys__overlap=ledger.hashes(map(_as_former, keys)),
    )
    for other in found.order_by("-at")[:MOST_COMPARED]:
        for version in _former_versions(other) if _is_same_speaker(memory, other) else ():
            if not keys.isdisjoint(statements.read(version.text).twin_keys):
                return other, version
    return None


def former_keys(ledger: Ledger, memory: Memory) -> list[int]:
    """Returns the lookup keys of the wordings that edits replaced."""
    keys = {key for version in _former_versions(memory) for key in statements.read(version.text).twin_keys}
    return ledger.hashes(map(_as_former, sorted(keys)))


def find_conflicts(ledger: Ledger, memory: Memory) -> tuple[list[Memory], list[Memory]]:
    """Returns the memories in force that this one corrects, and those that correct it, each in the order said."""
    statement = statements.read(memory.text)
    earlier, later = [], []
    rival_keys = () if memory.happened_on else statement.rival_keys  # Two events don't exclude each other.
    for other in _filed_under(ledger, memory, rival_keys, Q(status=Status.ACCEPTED)):
        if other.last_said_at <= memory.last_said_at:
            earlier += [other] if statements.corrects(statement, statements.read(other.text)) else []
        elif statements.corrects(statements.read(other.text), statement):
            later.append(other)
    return earlier, later


def are_comparable(memory: Memory, other: Memory) -> bool:
    place = (memory.space_id, memory.data_source, memory.project_id)
    is_here = place == (other.space_id, other.data_source, other.project_id)
    return is_here and events.may_be_one(memory, other) and _is_same_speaker(memory, other)


def _is_same_speaker(memory: Memory, other: Memory) -> bool:
    """The owner's words are theirs whether or not an import named them; "I" is someone else for each author."""
    same_speaker = memory.speaker == other.speaker or (memory.own and not (memory.speaker and other.speaker))
    if memory.own and memory.author_id != other.author_id:
        same_speaker = not (statements.read(memory.text).is_personal or statements.read(other.text).is_personal)
    return same_speaker and memory.own == other.own


def _former_versions(memory: Memory) -> list[MemoryChange]:
    """Gives the first version of each earlier text that says something else. Nobody ever said a Dream result's."""
    if memory.method == Memory.Method.DREAM:
        return []
    current = set(statements.read(memory.text).twin_keys)
    versions = memory.history.exclude(text=memory.text).order_by("text", "version").distinct("text")
    return [version for version in versions if current.isdisjoint(statements.read(version.text).twin_keys)]


def _as_former(key: str) -> str:
    return f"formerly\n{key}"


def _filed_under(ledger: Ledger, memory: Memory, keys: Iterable[str], condition: Q) -> list[Memory]:
    if not (hashes := ledger.hashes(keys)):
        return []
    # The hashes name the space. A condition on its column would tempt the planner to scan the whole space.
    found = Memory.objects.filter(
        condition, lookup_keys__overlap=hashes, data_source=memory.data_source, project=memory.project_id
    )
    newest = found.filter(happened_on=memory.happened_on).exclude(id=memory.id).order_by("-at")[:MOST_COMPARED]
    return sorted((other for other in newest if are_comparable(memory, other)), key=lambda other: other.last_said_at)
