from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.forms import Form, space_choices
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.memories import services, sharing
from memory.memories.category_labels import built_in_labelled
from memory.memories.models import Memory


class CategoryForm(Form):
    category = forms.CharField(label=_("Category"))


class SharingForm(Form):
    space = forms.ChoiceField(label=_("Share with"), help_text=_("Everyone in the space can read the copies."))


def _categorise(actor: Actor, memory: Memory, data: dict[str, Any]) -> None:
    services.update_memory(actor, memory_id=memory.id, category=built_in_labelled(data["category"]) or data["category"])


def _share(actor: Actor, memory: Memory, data: dict[str, Any]) -> None:
    sharing.share_memory(actor, memory_id=memory.id, space=data["space"])


def _shared_spaces(actor: Actor) -> dict[str, Any]:
    spaces = space_choices(access.writable_spaces(actor).filter(kind=Space.Kind.SHARED))
    return {"space": [("", _("Choose a space") if spaces else _("You can't write in any shared space")), *spaces]}


CATEGORISE = FormAction("categorise", _("Change the category"), CategoryForm, _categorise)
SHARE = FormAction("share", _("Share with a space"), SharingForm, _share, _shared_spaces)
