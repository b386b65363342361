from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from memory.admin.base.forms import edit_page, form_page, posted, space_choices
from memory.admin.base.site import Crumb, done, paginate, render_parts, show
from memory.admin.notes.forms import NoteActForm, NoteForm
from memory.identity import access
from memory.identity.access import Actor
from memory.notes import diffs, front_matter, links, rendering, services, tags, wiki
from memory.notes.models import Note

NOTES: Crumb = (gettext_lazy("Notes"), reverse_lazy("admin:memory_note_changelist"))
REVISIONS_PER_PAGE = 10

# `config.wiring.hooks` adds other subjects' panels here. Each returns HTML, or "" to show nothing.
panel_hooks: list[Callable[[HttpRequest, Actor, Note], str]] = []


def add_note(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    access.require_person(actor)
    return form_page(
        request,
        NoteForm,
        lambda data: done(request, _("The note was saved."), _address(services.create_note(actor, **data).id)),
        title=_("New note"),
        parent=NOTES,
        initial={"space": actor.user.personal_space_id},
        choices={"space": space_choices(access.writable_spaces(actor))},
    )


def note_page(request: HttpRequest, actor: Actor, note_id: UUID) -> HttpResponseBase:
    note = access.get_readable(actor, Note, note_id)
    linked = links.get_links(actor, note_id=note.id)

    def resolve(target: str) -> str | None:
        found = linked.targets.get(wiki.key(target, source=note.path))
        return _address(found.id) if found else None

    properties = [
        (entry.key, [rendering.render_value(text, resolve) for text in entry.texts])
        for entry in front_matter.entries(note.front_matter)
        if entry.value and entry.key.lower() not in ("title", "tags", "tag")
    ]
    return show(
        request,
        "memory/admin/notes/note.html",
        title=note.title,
        parent=NOTES,
        note=note,
        html=rendering.render(note.body, resolve),
        properties=properties,
        backlinks=linked.backlinks,
        warning=front_matter.problem(note.body),
        panels=render_parts(panel_hooks, request, actor, note),
        may_write=access.may_write_in(actor, note.space_id),
    )


def edit_note(request: HttpRequest, actor: Actor, note_id: UUID) -> HttpResponseBase:
    note = services.get_note(actor, note_id=access.get_writable(actor, Note, note_id).id)

    def initial() -> dict[str, Any]:
        fields = {name: getattr(note, name) for name in ("title", "body", "path", "front_matter")}
        return fields | {"space": note.space_id, "tags": ", ".join(tags.declared(note.front_matter))}

    def save(changes: dict[str, Any]) -> HttpResponseBase:
        services.update_note(actor, note_id=note.id, version=note.version, **changes)
        return done(request, _("The note was saved."), _address(note.id))

    return edit_page(
        request,
        NoteForm,
        save,
        title=_("Edit"),
        parent=(note.title, _address(note.id)),
        initial=initial,
        locks=[note],
        choices={"space": space_choices(access.writable_spaces(actor))},
    )


def history_page(request: HttpRequest, actor: Actor, note_id: UUID) -> HttpResponseBase:
    note = access.get_readable(actor, Note, note_id)
    revisions = services.list_revisions(actor, note_id=note.id)
    shown = paginate(request, revisions, REVISIONS_PER_PAGE)
    earlier = {one.version + 1: one for one in revisions.filter(version__in=[one.version - 1 for one in shown])}
    entries = []
    for revision in shown:
        before = earlier.get(revision.version)
        changes = diffs.compare(before.document.text if before else "", revision.document.text)
        entries.append({"revision": revision, "before": before, "changes": changes})
    return show(
        request,
        "memory/admin/notes/history.html",
        title=_("History"),
        parent=(note.title, _address(note.id)),
        note=note,
        page=shown,
        entries=entries,
        may_write=access.may_write_in(actor, note.space_id),
    )


@require_POST
def act_on_note(request: HttpRequest, actor: Actor, note_id: UUID) -> HttpResponseBase:
    data = posted(request, NoteActForm)
    if data["act"] == "trash":
        services.trash_note(actor, note_id=note_id)
        message = _("The note is in the trash.")
    else:
        services.restore_note(actor, note_id=note_id, version=data["version"])
        message = _("The note was restored.")
    return done(request, message, _address(note_id))


def _address(note_id: UUID) -> str:
    return reverse("admin:note", args=[note_id])
