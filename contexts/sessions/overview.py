"""What an agent is told about a project besides its pins. None of it is in the text, or costs any of the budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, Func, Q, QuerySet, TextField
from django.utils import timezone

from contexts.sessions.models import Visit
from memory.access import Actor
from memory.categories.services import names_in_use
from memory.notes.models import Note
from memory.spaces.models import Project

MOST_LISTED = 200


@dataclass(frozen=True)
class Overview:
    index: Sequence[Mapping[str, Any]]
    note_count: int
    delta: Sequence[Mapping[str, Any]]
    since: datetime | None
    known_values: dict[str, list[str]]


class _Entry(NamedTuple):
    id: UUID
    path: str
    title: str
    tokens: int
    created_at: datetime
    updated_at: datetime
    trashed_at: datetime | None

    def shown(self, **more: str) -> dict[str, Any]:
        updated_at = self.updated_at.isoformat().replace("+00:00", "Z")
        return {
            "id": str(self.id),
            "path": self.path,
            "title": self.title,
            "tokens": self.tokens,
            "updated_at": updated_at,
            **more,
        }

    def change(self, since: datetime) -> str:
        if self.trashed_at:
            return "trashed"
        return "created" if self.created_at > since else "updated"


def visit(actor: Actor, project: Project) -> Overview:
    """Of a project that the actor may read. Also moves the point that the user's next delta starts from."""
    now = timezone.now()
    whose = {"space_id": actor.user.personal_space_id, "project": project}
    since = Visit.objects.filter(**whose).values_list("at", flat=True).first()
    notes = Note.objects.filter(space=project.space_id, path__startswith=f"{project.path}/")
    live = notes.filter(trashed_at=None)
    listed = notes.filter(Q(trashed_at=None) | Q(updated_at__gt=since, created_at__lte=since)) if since else live
    newest = [_Entry(*row) for row in listed.order_by("-updated_at", "id").values_list(*_Entry._fields)[:MOST_LISTED]]
    index = [entry.shown() for entry in sorted(newest, key=lambda entry: entry.path) if not entry.trashed_at]
    overview = Overview(
        index=index,
        note_count=len(index) if len(newest) < MOST_LISTED else live.count(),
        delta=[entry.shown(change=entry.change(since)) for entry in newest if since and entry.updated_at > since],
        since=since,
        known_values={
            "categories": names_in_use(actor, space_ids=[project.space_id, actor.user.personal_space_id]),
            "tags": _tags(live),
        },
    )
    Visit.objects.bulk_create(
        [Visit(**whose, at=now)], update_conflicts=True, unique_fields=["space", "project"], update_fields=["at"]
    )
    return overview


def _tags(notes: QuerySet[Note]) -> list[str]:
    uses = Counter(
        notes.order_by("path").values_list(Func(F("tags"), function="unnest", output_field=TextField()), flat=True)
    )
    return sorted(tag for tag, _count in uses.most_common(MOST_LISTED))
