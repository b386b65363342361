from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contexts.admin.builder.board import pick_notes
from contexts.admin.builder.forms import NewSetForm, SetActForm, SetNameForm
from contexts.curation import sets
from contexts.curation.models import ContextSet
from contexts.curation.scopes import PERSONAL, writable_scope
from memory.admin.base.edits import holding
from memory.admin.base.forms import confirm_page, form_page, posted, posted_edit, space_choices
from memory.admin.base.refusals import explain
from memory.admin.base.site import Crumb, done, show
from memory.core.errors import DaybookError
from memory.identity import access
from memory.identity.access import Actor
from memory.notes.services import list_notes


def add_set(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    scope = writable_scope(actor, request.GET.get("scope") or PERSONAL)

    @transaction.atomic
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        made = sets.create_set(actor, **data)
        sets.attach_set(actor, context_set_id=made.id, scope=scope.reference)
        address = f"{reverse('admin:context_set', args=[made.id])}?scope={scope.reference}"
        return done(request, _("The set is attached. Add its notes here."), address)

    spaces = [space for space in access.writable_spaces(actor) if not (scope.project and space.is_personal)]
    return form_page(
        request,
        NewSetForm,
        submit,
        title=_("Make a context set"),
        intro=_("A set is an ordered list of notes that you can use in several scopes."),
        parent=_builder(request),
        choices={"space": space_choices(spaces)},
        initial={"space": scope.space_id},
    )


def edit_set(request: HttpRequest, actor: Actor, context_set_id: UUID) -> HttpResponseBase:
    found = sets.get_set(actor, context_set_id=context_set_id)
    error = ""
    if request.method == "POST":
        data = posted(request, SetActForm)
        if data["name"]:
            with posted_edit(request, SetNameForm, initial=lambda: vars(found), locks=[found]) as named:
                sets.update_set(actor, context_set_id=found.id, **named)
            return HttpResponseRedirect(request.get_full_path())
        try:
            with holding([ContextSet.objects.filter(id=found.id)]):
                sets.update_set(actor, context_set_id=found.id, notes=_new_notes(actor, found, data))
            return HttpResponseRedirect(request.get_full_path())
        except DaybookError as refusal:
            error = explain(refusal, {})
    note_ids = [entry.note_id for entry in found.entries.all()]
    notes = list_notes(actor).select_related("space").defer("body").in_bulk(note_ids)
    return show(
        request,
        "contexts/admin/builder/set.html",
        title=found.name,
        parent=_builder(request),
        error=error,
        context_set=found,
        notes=[notes[note_id] for note_id in note_ids if note_id in notes],
        picks=pick_notes(actor, request.GET.get("q", ""), without=note_ids),
        may_write=access.may_write_in(actor, found.space_id),
    )


def delete_set(request: HttpRequest, actor: Actor, context_set_id: UUID) -> HttpResponseBase:
    found = access.get_writable(actor, ContextSet, context_set_id)
    parent = _builder(request)

    def delete() -> HttpResponseBase:
        sets.delete_set(actor, context_set_id=found.id)
        return done(request, _("The set is deleted."), parent[1])

    return confirm_page(
        request,
        delete,
        title=_("Delete “%(name)s”?") % {"name": found.name},
        warning=_("It stops loading wherever it is attached. Its notes stay."),
        button=_("Delete"),
        parent=parent,
        counts=[(_("scopes that load it"), found.placements.count())],
    )


def _new_notes(actor: Actor, found: ContextSet, data: dict[str, Any]) -> list[str]:
    notes = [str(entry.note_id) for entry in sets.get_set(actor, context_set_id=found.id).entries.all()]
    if data["pick"]:
        return [*notes, data["pick"]]
    if data["remove"]:
        return [note for note in notes if note != data["remove"]]
    # A note that someone added since the page was shown stays, at the end.
    return [*(note for note in data["order"] if note in notes), *notes]


def _builder(request: HttpRequest) -> Crumb:
    return _("Context"), f"{reverse('admin:context')}?{urlencode({'scope': request.GET.get('scope', PERSONAL)})}"
