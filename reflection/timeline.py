"""The timeline puts events, episodes, milestones and changes in one order, by day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import F, Q, QuerySet, TextChoices, Value
from django.db.models.functions import Coalesce, TruncDate
from django.utils.translation import pgettext_lazy

from memory.core.listing import Listing
from memory.core.validators import check_choice
from memory.episodes.models import Episode
from memory.episodes.services import list_episodes
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.language.detection import UNSPACED_RUN
from memory.memories.models import Memory
from reflection.entities.models import Mention
from reflection.entities.portraits import Portrait
from reflection.entities.services import get_entity


class Sort(TextChoices):
    EVENT = "event", pgettext_lazy("timeline", "Event")
    EPISODE = "episode", pgettext_lazy("timeline", "Conversation")
    MILESTONE = "milestone", pgettext_lazy("timeline", "Milestone")
    CHANGE = "change", pgettext_lazy("timeline", "Change")


@dataclass(frozen=True)
class Entry:
    sort: Sort
    day: date
    row: Memory | Episode  # For a change, the memory that ended.


def list_entries(actor: Actor, *, sort: str = "", entity: Reference | None = None) -> Listing[Any, Entry]:
    """Lists the newest first. Days are those of the actor's time zone."""
    memories = access.readable(actor, Memory).exclude(method=Memory.Method.DREAM)
    episodes = list_episodes(actor).prefetch_related(None)
    ended = memories.filter(status=Memory.Status.SUPERSEDED, ended_at__isnull=False)
    if entity:
        portrait = get_entity(actor, entity_id=entity)
        about = Mention.objects.filter(entity=portrait.entity).values("memory")
        memories, ended = memories.filter(id__in=about), ended.filter(Q(id__in=about) | Q(superseded_by__in=about))
        episodes = episodes.filter(space=portrait.entity.space_id, text__iregex=_any_name(portrait))
    accepted, said_on = memories.filter(status=Memory.Status.ACCEPTED), TruncDate("at", tzinfo=actor.zone)
    parts: dict[str, tuple[QuerySet[Any], Any, str]] = {
        Sort.EVENT: (accepted.filter(kind=Memory.Kind.EVENT), Coalesce("happened_on", said_on), "at"),
        Sort.EPISODE: (episodes, said_on, "at"),
        Sort.MILESTONE: (accepted.filter(kind=Memory.Kind.MILESTONE), said_on, "at"),
        Sort.CHANGE: (ended, TruncDate("ended_at", tzinfo=actor.zone), "ended_at"),
    }
    first, *others = (
        rows.order_by().annotate(sort=Value(str(name)), day=day, time=F(time)).values_list("id", "sort", "day", "time")
        for name, (rows, day, time) in parts.items()
        if not sort or name == check_choice("sort", sort, Sort.values)
    )
    return Listing((first.union(*others, all=True) if others else first).order_by("-day", "-time", "id"), _described)


def _any_name(portrait: Portrait) -> str:
    """An episode has no mentions, so it counts if it uses a name or, for someone with none, the relation's words."""
    names = portrait.names or portrait.aliases
    patterns = [re.escape(name) if UNSPACED_RUN.search(name) else _whole(name) for name in names]
    return "|".join(patterns)


def _whole(name: str) -> str:
    # Not a word boundary, since Chinese puts no space around a Latin name.
    return rf"(^|[^a-z0-9]){re.escape(name)}($|[^a-z0-9])"


def _described(page: Sequence[Any]) -> list[Entry]:
    ids = [row_id for row_id, *_rest in page]
    rows: dict[Any, Memory | Episode] = {
        **Memory.objects.select_related("superseded_by", "space").in_bulk(ids),
        **Episode.objects.select_related("space").prefetch_related("sources").in_bulk(ids),
    }
    return [Entry(Sort(sort), day, rows[row_id]) for row_id, sort, day, _time in page if row_id in rows]
