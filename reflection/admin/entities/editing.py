"""The pages that edit, merge, split and erase a person or thing."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, edit_page, form_page
from memory.admin.base.site import Crumb, done
from memory.erasure.counts import LABELS
from memory.identity.access import Actor
from memory.memories.ledger import open_ledger
from reflection.admin.entities.views import ENTITIES
from reflection.entities import dossiers, erasing, regrouping, services
from reflection.entities.models import Entity, Relation
from reflection.entities.portraits import Portrait

MOST_OFFERED = 50


class EntityForm(Form):
    name = forms.CharField(label=_("Name"), required=False, help_text=_("Left empty, it follows what was said."))
    kind = forms.ChoiceField(label=_("Kind"), choices=Entity.Kind.choices)
    aliases = forms.CharField(
        label=_("Other names"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
        help_text=_("One a line. The names that its memories use count anyway."),
    )

    def clean_aliases(self) -> list[str]:
        return list(self.cleaned_data["aliases"].splitlines())


class OwnEntityForm(EntityForm):
    relation = forms.ChoiceField(
        label=_("Relation to you"), required=False, choices=[("", _("None")), *Relation.choices]
    )


class MergeForm(Form):
    into = forms.UUIDField(error_messages={"required": _("Choose one.")})


class SplitForm(Form):
    memories = forms.TypedMultipleChoiceField(coerce=UUID, required=False)
    signals = forms.TypedMultipleChoiceField(coerce=UUID, required=False)
    name = forms.CharField(
        label=_("Name of the new one"), required=False, help_text=_("Left empty, it follows what was said.")
    )


class ErasureForm(Form):
    memories = forms.BooleanField(label=_("Also erase what is about it"), required=False)


def edit_entity(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_entity(actor, entity_id=entity_id, **data)
        return done(request, _("Saved."), _address(portrait))

    def initial() -> dict[str, Any]:
        now = _writable(actor, entity_id)
        aliases = "\n".join(now.entity.given_aliases)
        return {"name": now.name, "kind": now.entity.kind, "aliases": aliases, "relation": now.relation}

    portrait = _writable(actor, entity_id)
    space = portrait.entity.space
    form = OwnEntityForm if space.is_personal else EntityForm
    return edit_page(
        request, form, submit, title=_("Edit"), parent=_crumb(portrait), initial=initial, locks=[open_ledger(space)]
    )


def merge_entity(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        return done(request, _("Merged."), _address(regrouping.merge_entity(actor, entity_id=entity_id, **data)))

    portrait, q = _writable(actor, entity_id), request.GET.get("q", "")
    likely = [] if q else regrouping.likely_duplicates(actor, entity_id=entity_id)[:MOST_OFFERED]
    listed = {each.entity.id for each in (portrait, *likely)}
    found = services.list_entities(actor, space=portrait.entity.space_id, q=q, by_mentions=True)[:MOST_OFFERED]
    others = [each for each in found if each.entity.id not in listed]
    others.sort(key=lambda each: each.entity.kind != portrait.entity.kind)
    return form_page(
        request,
        MergeForm,
        submit,
        title=_("Merge"),
        template="reflection/admin/entities/merge.html",
        parent=_crumb(portrait),
        portrait=portrait,
        q=q,
        groups=[group for group in ((_("Likely the same"), likely), (_("Others"), others)) if group[1]],
        chosen=request.GET.get("into", ""),
    )


def split_entity(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        return done(request, _("Split off."), _address(regrouping.split_entity(actor, entity_id=entity_id, **data)))

    portrait = _writable(actor, entity_id)
    memories, signals = dossiers.said_about(actor, entity_id=entity_id)
    return form_page(
        request,
        SplitForm,
        submit,
        title=_("Split"),
        template="reflection/admin/entities/split.html",
        parent=_crumb(portrait),
        choices={
            "memories": [(str(each.id), each.text) for each in memories.prefetch_related(None)],
            "signals": [(str(each.id), each.text) for each in signals.prefetch_related(None)],
        },
    )


def erase_entity(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        erasing.erase_entity(actor, entity_id=entity_id, **data)
        return done(request, _("Erased."), ENTITIES[1])

    def figures() -> list[tuple[StrOrPromise, int]]:
        counts = erasing.count_entity(actor, entity_id=entity_id, memories=True)
        return [(label, counts[name]) for name, label in LABELS.items() if counts[name]]

    portrait = _writable(actor, entity_id)
    return form_page(
        request,
        ErasureForm,
        submit,
        title=_("Erase"),
        button=_("Erase for good"),
        template="memory/admin/erasure/confirm.html",
        warning=_(
            "This erases %(name)s from your people and things. The memories and signals about it stay, unless you "
            "choose to erase them too, which takes what is counted below."
        )
        % {"name": portrait.name},
        figures=figures,  # Called by the template, so that the act itself isn't rehearsed first.
        parent=_crumb(portrait),
    )


def _writable(actor: Actor, entity_id: UUID) -> Portrait:
    return services.get_entity(actor, entity_id=services.writable_entity(actor, entity_id).id)


def _address(portrait: Portrait) -> str:
    return reverse("admin:entity", args=[portrait.entity.id])


def _crumb(portrait: Portrait) -> Crumb:
    return portrait.name, _address(portrait)
