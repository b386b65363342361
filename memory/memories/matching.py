"""This module finds a memory's twin and its conflicts. Neither crosses speaker, data source or project."""

from collections.abc import Iterable

from django.db.models import Q

from memory.language import statements
from memory.memories.ledger import Ledger
from memory.memories.models import Memory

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


def find_conflicts(ledger: Ledger, memory: Memory) -> tuple[list[Memory], list[Memory]]:
    """Returns the memories in force that this one corrects, and those that correct it, each in the order said."""
    statement = statements.read(memory.text)
    earlier, later = [], []
    for other in _filed_under(ledger, memory, statement.rival_keys, Q(status=Status.ACCEPTED)):
        if other.last_said_at <= memory.last_said_at:
            earlier += [other] if statements.corrects(statement, statements.read(other.text)) else []
        elif statements.corrects(statements.read(other.text), statement):
            later.append(other)
    return earlier, later


def are_comparable(memory: Memory, other: Memory) -> bool:
    """The owner's words are theirs whether or not an import named them; "I" is someone else for each author."""
    same_speaker = memory.speaker == other.speaker or (memory.own and not (memory.speaker and other.speaker))
    if memory.own and memory.author_id != other.author_id:
        same_speaker = not (statements.read(memory.text).is_personal or statements.read(other.text).is_personal)
    place = (memory.space_id, memory.data_source, memory.project_id, memory.own)
    return same_speaker and place == (other.space_id, other.data_source, other.project_id, other.own)


def _filed_under(ledger: Ledger, memory: Memory, keys: Iterable[str], condition: Q) -> list[Memory]:
    if not (hashes := ledger.hashes(keys)):
        return []
    # The hashes name the space. A condition on its column would tempt the planner to scan the whole space.
    found = Memory.objects.filter(
        condition, lookup_keys__overlap=hashes, data_source=memory.data_source, project=memory.project_id
    )
    newest = found.exclude(id=memory.id).order_by("-at")[:MOST_COMPARED]
    return sorted((other for other in newest if are_comparable(memory, other)), key=lambda other: other.last_said_at)
