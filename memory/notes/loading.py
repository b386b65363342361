"""Says where notes load when a session starts, and what a project's mark changes about that. Budgets play no part."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.models import Project, Space
from memory.identity.spaces.projects import check_folder, get_project, list_projects
from memory.notes import hooks
from memory.notes.hooks import Place
from memory.notes.models import Note
from memory.notes.services import list_notes
from memory.notes.tags import ALWAYS_LOAD

T = TypeVar("T")
Folders = dict[tuple[UUID, str], Project]


@dataclass(frozen=True)
class PinMove:
    """Where a note loads before and after. None is nowhere."""

    note: Note
    before: Place | None
    after: Place | None

    @property
    def before_in_words(self) -> str:
        return in_words(self.before)

    @property
    def after_in_words(self) -> str:
        return in_words(self.after)


def places_of(actor: Actor, notes: QuerySet[Note]) -> dict[UUID, list[Place]]:
    """Only notes that load somewhere are keys. Other people's personal pins are their own, and don't count."""
    live = list_notes(actor).filter(id__in=notes.values("id"))
    folders, places = _folders(actor), defaultdict(list)
    for note in _tagged(live):
        if place := _place_of_tag(actor, note, folders):
            places[note.id].append(place)
    for find in hooks.find_placed:
        for note_id, place in find(actor, live):
            places[note_id].append(place)
    return dict(places)


def places_of_note(actor: Actor, *, note_id: Reference) -> list[Place]:
    note = access.get_readable(actor, Note, note_id)
    return places_of(actor, Note.objects.filter(id=note.id)).get(note.id, [])


def in_words(place: Place | None) -> str:
    if place is None:
        return _("Loads for nobody")
    if place.project is None:
        words = _("Loads for you, in every session")
    elif place.project.space.is_personal:
        words = _("Loads for you, in the project %(project)s") % {"project": place.project}
    else:
        names = {"space": place.project.space, "project": place.project}
        words = _("Loads for members of %(space)s, in the project %(project)s") % names
    return _("%(loads)s, from the set %(set)s") % {"loads": words, "set": place.set_name} if place.set_name else words


def moves_if_marked(actor: Actor, *, path: str, space: Reference | None = None, name: str = "") -> list[PinMove]:
    """Takes the arguments of `create_project`, and changes nothing."""
    home, path = access.readable_space(actor, space), check_folder(path)
    project, before = Project(space=home, path=path, name=name or path.rpartition("/")[2]), _folders(actor)
    return _tag_moves(actor, home, before, {(home.id, path): project} | before)


def moves_if_unmarked(actor: Actor, *, project: Reference) -> list[PinMove]:
    """The project's tag pins move to the scope above it, and its loose pins and sets end."""
    found, before = get_project(actor, project=project), _folders(actor)
    after = {folder: other for folder, other in before.items() if other != found}
    placed = [pair for find in hooks.find_placed for pair in find(actor, list_notes(actor)) if pair[1].project == found]
    notes = list_notes(actor).defer("body").in_bulk([note_id for note_id, _place in placed])
    ended = [PinMove(notes[note_id], place, None) for note_id, place in placed if note_id in notes]
    return [*_tag_moves(actor, found.space, before, after), *ended]


def nearest_project(space_id: UUID, path: str, folders: Mapping[tuple[UUID, str], T]) -> T | None:
    """A tag pins a note to the nearest project above it."""
    while path := path.rpartition("/")[0]:
        if nearest := folders.get((space_id, path)):
            return nearest
    return None


def _tag_moves(actor: Actor, space: Space, before: Folders, after: Folders) -> list[PinMove]:
    moves = (
        PinMove(note, _place_of_tag(actor, note, before), _place_of_tag(actor, note, after))
        for note in _tagged(list_notes(actor, space=space.id))
    )
    return [move for move in moves if move.before != move.after]


def _place_of_tag(actor: Actor, note: Note, folders: Folders) -> Place | None:
    """Outside a project, the tag does nothing in a shared space."""
    project = nearest_project(note.space_id, note.path, folders)
    return Place(project, by_tag=True) if project or note.space_id == actor.user.personal_space_id else None


def _tagged(notes: QuerySet[Note]) -> QuerySet[Note]:
    return notes.filter(tags__contains=[ALWAYS_LOAD]).only("space", "path", "title").order_by("path")


def _folders(actor: Actor) -> Folders:
    return {(project.space_id, project.path): project for project in list_projects(actor)}
