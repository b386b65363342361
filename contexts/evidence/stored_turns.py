"""Reads stretches of stored conversations as candidates, under the filters of the question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, Func, OuterRef, Q, TextField, When
from django.db.models.functions import Left, Length, Right

from contexts.evidence import threads
from contexts.evidence.candidates import Candidate
from contexts.evidence.records import passes
from memory.conversations.models import Message, Round
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import get_project
from memory.index.chunking import PIECE_LENGTH
from memory.index.models import Passage
from memory.search.filters import Filters
from reflection.reader.decisions import TURNS_BEFORE

_COLUMNS = (
    *("id", "space_id", "thread_id", "sequence", "role", "speaker", "source_id", "at", "metadata"),
    *("round__metadata", "round__project_id", "thread__conversation", "thread__stream__data_source"),
)
_NEXT_ROUNDS = 10


class Sha256(Func):
    template = "encode(sha256(convert_to(%(expressions)s, 'UTF8')), 'hex')"
    output_field = TextField()


@dataclass(frozen=True)
class Place:
    thread: str
    sequence: int
    after: int = 0  # How many turns after it are wanted too.


@dataclass(frozen=True)
class Turns:
    actor: Actor
    filters: Filters

    def at(self, places: Sequence[Place], found: Mapping[UUID, Candidate]) -> list[Candidate]:
        """Returns the turns at and around the places. `found` holds those that search gave, by id."""
        project_id = get_project(self.actor, project=self.filters.project).id if self.filters.project else None
        stretches: list[list[Candidate | None]] = []
        last = None
        for row in self._rows(places):
            if last != (row["thread_id"], row["sequence"] - 1):
                stretches.append([])
            last = row["thread_id"], row["sequence"]
            turn = _turn(row, found.get(row["id"]))
            in_scope = row["id"] in found or (
                row["indexed"]
                and row["role"] != Message.Role.SYSTEM
                and project_id in (None, row["round__project_id"])
                and passes(turn, self.filters)
            )
            if turn.excerpt.strip():
                stretches[-1].append(turn if in_scope else None)
        return [turn for stretch in stretches for turn in threads.follow(stretch)]

    def next_elsewhere(self, turn: Candidate, count: int) -> list[Place]:
        """Returns where the user spoke next in the space's other conversations."""
        # Rounds have an index by time, and messages have none.
        rounds = Round.objects.filter(space=turn.space, at__gte=turn.at).exclude(thread=UUID(turn.thread))
        said = access.readable(self.actor, Message).filter(round__in=rounds.order_by("at")[:_NEXT_ROUNDS])
        rows = said.filter(role=Message.Role.USER).order_by("at", "sequence").values_list("thread_id", "sequence")
        return [Place(str(thread_id), sequence) for thread_id, sequence in rows[:count]]

    def _rows(self, places: Sequence[Place]) -> list[dict[str, Any]]:
        wanted: dict[str, set[int]] = defaultdict(set)
        for place in places:
            wanted[place.thread].update(range(place.sequence - TURNS_BEFORE, place.sequence + place.after + 1))
        near = Q(pk__in=[])
        for thread, sequences in wanted.items():
            near |= Q(thread_id=thread, sequence__in=sequences)
        rows = access.readable(self.actor, Message).filter(near).order_by("thread_id", "sequence")
        values = rows.values(
            *_COLUMNS,
            piece=Case(
                When(role=Message.Role.ASSISTANT, then=Right("content", PIECE_LENGTH)),
                default=Left("content", PIECE_LENGTH),
            ),
            length=Length("content"),
            digest=Sha256("content"),
            # The messages of a round that is marked as an error are out of the index.
            indexed=Exists(Passage.objects.filter(message=OuterRef("id"))),
        )
        return [dict(row) for row in values]


def _turn(row: dict[str, Any], hit: Candidate | None) -> Candidate:
    """Of a long message, a user's answer is at the start, and an assistant's proposal at the end."""
    is_ending = row["role"] == Message.Role.ASSISTANT
    turn = Candidate(
        str(row["id"]),
        "message",
        row["piece"],
        row["digest"],
        start=max(row["length"] - PIECE_LENGTH, 0) if is_ending else 0,
        source_id=row["source_id"] or None,
        speaker=row["speaker"] or None,
        role=row["role"],
        at=row["at"],
        metadata=row["round__metadata"] | row["metadata"],
        space=row["space_id"],
        data_source=row["thread__stream__data_source"] or None,
        conversation=row["thread__conversation"] or None,
        thread=str(row["thread_id"]),
        sequence=row["sequence"],
        lead=hit.lead if hit else 0.0,
    )
    if hit is None or row["length"] <= PIECE_LENGTH:
        return turn
    return replace(turn, excerpt=hit.excerpt, start=hit.start, ending=turn if is_ending else None)
