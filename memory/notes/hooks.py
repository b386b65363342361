"""Through this list the app that curates context says where notes load. `config.wiring.hooks` fills it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from memory.identity.access import Actor
from memory.identity.models import Project
from memory.notes.models import Note


@dataclass(frozen=True)
class Place:
    """A place is one way in which a note loads: by its tag, by a set or, with neither, by a loose pin."""

    project: Project | None  # None is the actor's personal scope, which loads in all of their sessions.
    by_tag: bool = False
    set_name: str = ""


# Each yields the loose pins and attached sets that hold these notes and that the actor may see, with the note's id.
find_placed: list[Callable[[Actor, QuerySet[Note]], Iterable[tuple[UUID, Place]]]] = []
