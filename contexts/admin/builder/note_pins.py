"""The panel on a note's page that says where it loads, and pins or unpins it."""

from dataclasses import dataclass
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from contexts.admin.builder.forms import PinNoteForm
from contexts.curation import pins
from contexts.curation.lineup import line_up
from contexts.curation.pin_lookup import find_pin_id
from contexts.curation.reach import Reader, who_misses
from contexts.curation.scopes import PERSONAL, Scope, personal_scope
from memory.admin.base.forms import posted
from memory.admin.base.site import done
from memory.core.errors import Conflict
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects
from memory.notes import loading
from memory.notes.hooks import Place
from memory.notes.models import Note
from memory.notes.services import get_note
from memory.notes.tags import ALWAYS_LOAD


@dataclass(frozen=True)
class Loading:
    words: str
    scope: str
    is_pin: bool
    may_unpin: bool
    missed_by: list[Reader]


def loading_panel(request: HttpRequest, actor: Actor, note: Note) -> str:
    if note.trashed_at:
        return ""
    places, writable = loading.places_of_note(actor, note_id=note.id), set(access.writable_space_ids(actor))
    rows = _rows(actor, note, places, writable)
    pinned = {row.scope for row in rows if row.is_pin}
    folders = {(each.space_id, each.path): each for each in list_projects(actor, space=note.space_id)}
    project = loading.nearest_project(note.space_id, note.path, folders)
    may_write = note.space_id in writable
    context = {
        "note": note,
        "rows": rows,
        "is_pinned": bool(pinned),
        "has_idle_tag": ALWAYS_LOAD in note.tags and not any(place.by_tag for place in places),
        "may_write": may_write,
        "offered_project": project if project and may_write and str(project.id) not in pinned else None,
        "offers_personal": actor.may_write and PERSONAL not in pinned,
    }
    return render_to_string("contexts/admin/builder/note_pins.html", context, request)


@require_POST
def change_pin(request: HttpRequest, actor: Actor, note_id: UUID) -> HttpResponseBase:
    data, note = posted(request, PinNoteForm), get_note(actor, note_id=note_id)
    access.require_person(actor)
    if data["pin"]:
        pins.pin_note(actor, scope=data["pin"], note=note.id)
        message = _("Pinned.")
    elif data["unpin"]:
        unpin_note(actor, note, scope=data["unpin"])
        message = _("Unpinned.")
    else:
        pins.unpin(actor, pin_id=note.id)
        message = _("The tag was removed.")
    rows = _rows(actor, note, loading.places_of_note(actor, note_id=note.id), set())
    return done(request, " ".join([message, *map(_sentence, rows)]), reverse("admin:note", args=[note.id]))


def unpin_note(actor: Actor, note: Note, *, scope: str) -> None:
    pin_id = find_pin_id(actor, scope=scope, note=note.id)
    if pin_id is None:
        raise Conflict(_("“%(title)s” isn't pinned there.") % {"title": note.title})
    pins.unpin(actor, pin_id=pin_id)


def _rows(actor: Actor, note: Note, places: list[Place], writable: set[UUID]) -> list[Loading]:
    """A note that is pinned to one scope both loosely and by its tag gets one row."""
    projects = [Scope(each.space_id, each) for each in dict.fromkeys(place.project for place in places) if each]
    missed = {
        scope: who_misses(actor, scope, slots).get(note.id, [])
        for scope, slots in zip(projects, line_up(actor, projects), strict=True)
    }
    rows = {}
    for place in places:
        scope = Scope(place.project.space_id, place.project) if place.project else personal_scope(actor)
        is_pin = not place.set_name
        rows[scope, place.set_name] = Loading(
            loading.in_words(place),
            scope.reference,
            is_pin,
            is_pin and scope.space_id in writable,
            missed.get(scope, []),
        )
    return list(rows.values())


def _sentence(row: Loading) -> str:
    return (_("%(loads)s, but not for all of them.") if row.missed_by else _("%(loads)s.")) % {"loads": row.words}
