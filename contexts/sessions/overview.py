"""What an agent is told about a project besides its pins. None of it is in the text, or costs any of the budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Case, F, Func, Q, QuerySet, TextField, Value, When
from django.utils import timezone

from contexts.sessions.models import Visit
from memory import access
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


def visit(actor: Actor, project: Project) -> Overview:
    """Also moves the point that the user's next delta starts from."""
    now = timezone.now()
    whose = {"space_id": actor.user.personal_space_id, "project": project}
    since = Visit.objects.filter(**whose).values_list("at", flat=True).first()
    notes = access.readable(actor, Note).filter(space=project.space_id, path__startswith=f"{project.path}/")
    live = notes.filter(trashed_at=None)
    newest = list(
        live.order_by("-updated_at", "id").values("id", "path", "title", "tokens", "updated_at")[:MOST_LISTED]
    )
    overview = Overview(
        index=sorted(map(_ready, newest), key=lambda entry: entry["path"]),
        note_count=len(newest) if len(newest) < MOST_LISTED else live.count(),
        delta=_changes(notes, since) if since else [],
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


def _ready(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {**entry, "id": str(entry["id"]), "updated_at": entry["updated_at"].isoformat().replace("+00:00", "Z")}


def _changes(notes: QuerySet[Note], since: datetime) -> Sequence[Mapping[str, Any]]:
    change = Case(
        When(trashed_at__isnull=False, then=Value("trashed")),
        When(created_at__gt=since, then=Value("created")),
        default=Value("updated"),
    )
    changed = notes.filter(Q(trashed_at=None) | Q(created_at__lte=since), updated_at__gt=since)
    rows = changed.order_by("-updated_at", "id").values("id", "path", "title", "tokens", "updated_at", change=change)
    return list(rows[:MOST_LISTED])


def _tags(notes: QuerySet[Note]) -> list[str]:
    uses = Counter(
        notes.order_by("path").values_list(Func(F("tags"), function="unnest", output_field=TextField()), flat=True)
    )
    return sorted(tag for tag, _count in uses.most_common(MOST_LISTED))
