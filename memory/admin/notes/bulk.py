from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.forms import Form, space_choices
from memory.identity import access
from memory.identity.access import Actor
from memory.notes import services
from memory.notes.models import Note


class TagForm(Form):
    tag = forms.CharField(label=_("Tag"))


class MoveForm(Form):
    space = forms.ChoiceField(
        label=_("Space"), required=False, help_text=_("Everyone in a shared space can read the notes that move there.")
    )
    path = forms.CharField(
        label=_("Folder"),
        required=False,
        help_text=_("Such as projects/website, or / for the top. Left empty, each note keeps its folder."),
    )

    def clean(self) -> None:
        if not self.errors and not (self.cleaned_data["space"] or self.cleaned_data["path"]):
            raise forms.ValidationError(_("Choose a space, a folder or both."))


def _move(actor: Actor, note: Note, data: dict[str, Any]) -> None:
    path = f"{data['path'].rstrip('/')}/{note.path.rpartition('/')[2]}".lstrip("/") if data["path"] else None
    services.update_note(actor, note_id=note.id, space=data["space"] or None, path=path)


def _destinations(actor: Actor) -> dict[str, Any]:
    return {"space": [("", _("Keep each note's space")), *space_choices(access.writable_spaces(actor))]}


TAG = FormAction(
    "tag", _("Add a tag"), TagForm, lambda actor, note, data: services.add_tag(actor, note_id=note.id, **data)
)
UNTAG = FormAction(
    "untag", _("Remove a tag"), TagForm, lambda actor, note, data: services.remove_tag(actor, note_id=note.id, **data)
)
MOVE = FormAction("move", _("Move to a space or folder"), MoveForm, _move, _destinations)
