"""The bulk actions that choose what loads. The wiring adds them to the lists of notes and memories."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from contexts.admin.builder.note_pins import unpin_note
from contexts.curation import pins
from contexts.curation.models import ContextSet
from contexts.curation.scopes import PERSONAL
from contexts.curation.set_entries import add_to_set
from memory.admin.base.bulk import FormAction
from memory.admin.base.forms import Form
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.notes.models import Note


class ScopeForm(Form):
    scope = forms.ChoiceField(label=_("Loads in"))


class NoteScopeForm(Form):
    scope = forms.ChoiceField(
        label=_("Loads in"), help_text=_("In a project, a note loads only for those members who can read it.")
    )


class MemoryScopeForm(Form):
    scope = forms.ChoiceField(
        label=_("Loads in"),
        help_text=_("Each memory is copied into a note. In a project, everyone in its space can read that note."),
    )


class SetForm(Form):
    context_set = forms.ChoiceField(label=_("Context set"))


def _scopes(actor: Actor) -> dict[str, Any]:
    projects = access.writable(actor, Project).select_related("space").order_by("name")
    return {"scope": [(PERSONAL, _("Personal")), *((str(each.id), f"{each} ({each.space})") for each in projects)]}


def _sets(actor: Actor) -> dict[str, Any]:
    sets = access.writable(actor, ContextSet).select_related("space").order_by("name")
    prompt = _("Choose a set") if sets else _("Make a set under Context sets first")
    return {"context_set": [("", prompt), *((str(each.id), f"{each} ({each.space})") for each in sets)]}


def _add(actor: Actor, note: Note, data: dict[str, Any]) -> None:
    add_to_set(actor, context_set_id=data["context_set"], note=note.id)


PIN_NOTES = FormAction(
    "pin", _("Pin"), NoteScopeForm, lambda actor, note, data: pins.pin_note(actor, note=note.id, **data), _scopes
)
PIN_MEMORIES = FormAction(
    "pin",
    _("Pin as notes"),
    MemoryScopeForm,
    lambda actor, memory, data: pins.pin_memory(actor, memory_id=memory.id, **data),
    _scopes,
)
UNPIN = FormAction("unpin", _("Unpin"), ScopeForm, lambda actor, note, data: unpin_note(actor, note, **data), _scopes)
ADD_TO_SET = FormAction("add_to_set", _("Add to a set"), SetForm, _add, _sets)
