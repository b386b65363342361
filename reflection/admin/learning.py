from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.forms import Form, button_field, edit_page, form_page, posted, space_choices
from memory.admin.base.site import Crumb, done, show
from memory.admin.identity.space_forms import PolicyForm
from memory.core.errors import Conflict
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project, Space
from memory.memories import sharing
from memory.memories.models import Memory
from reflection.rules import services as rules
from reflection.rules.models import LearningRule

LEARNING: Crumb = (_("Learning"), reverse_lazy("admin:learning"))


class RuleForm(PolicyForm):
    retention_days = hold_for_review = glossary = None  # type: ignore[assignment]  # These stay the space's.


class NewRuleForm(RuleForm):
    field_order = ["data_source", "space"]
    data_source = forms.CharField(
        label=_("Data source"), help_text=_("The name that the agent sends with its rounds, or “unknown” for none.")
    )
    space = forms.ChoiceField(label=_("Space"))


class SharingForm(Form):
    stop = button_field()


def learning_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    shared = {rule.project_id for rule in sharing.list_sharing_rules(actor)}
    writable = set(access.writable_space_ids(actor))
    # A rule can be stopped even after the right to write there has gone.
    offered = Q(space__kind=Space.Kind.SHARED, space__in=writable) | Q(id__in=shared)
    projects = access.readable(actor, Project).filter(offered).select_related("space")
    return show(
        request,
        "reflection/admin/learning/learning.html",
        title=_("Learning"),
        rules=[(rule, _kind_names(rule)) for rule in rules.list_learning_rules(actor)],
        projects=[(project, project.id in shared) for project in projects.order_by("space__name", "name")],
        writable=writable,
        personal_space_id=actor.user.personal_space_id,
    )


def add_rule(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        try:
            rules.add_learning_rule(actor, **data)
        except Conflict as refusal:
            if not (existing := (refusal.details or {}).get("id")):
                raise
            address = reverse("admin:learning_rule", args=[existing])
            link = format_html('<a class="db-link" href="{}">{}</a>', address, _("Open that rule"))
            raise Conflict(format_html("{} {}", refusal.message, link)) from None
        return done(request, _("Saved."), LEARNING[1])

    access.require_person(actor)
    choices = {"space": space_choices(access.writable_spaces(actor))}
    initial = {"learn_kinds": Memory.Kind.values}
    return form_page(
        request, NewRuleForm, submit, title=_("Add a rule"), parent=LEARNING, choices=choices, initial=initial
    )


def edit_rule(request: HttpRequest, actor: Actor, learningrule_id: UUID) -> HttpResponseBase:
    rule = access.get_writable(actor, LearningRule, learningrule_id)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        rules.set_learning_rule(actor, space=rule.space_id, data_source=rule.data_source, **data)
        return done(request, _("Saved."), LEARNING[1])

    def initial() -> dict[str, Any]:
        return {**vars(rule), "learn_kinds": Memory.Kind.values if rule.learn_kinds is None else rule.learn_kinds}

    return edit_page(
        request, RuleForm, submit, title=rule.data_source, parent=LEARNING, initial=initial, locks=[rule], whole=True
    )


@require_POST
def delete_rule(request: HttpRequest, actor: Actor, learningrule_id: UUID) -> HttpResponseBase:
    rules.delete_learning_rule(actor, learningrule_id=learningrule_id)
    return done(request, _("The rule is deleted."), LEARNING[1])


@require_POST
def switch_sharing(request: HttpRequest, actor: Actor, project_id: UUID) -> HttpResponseBase:
    if not posted(request, SharingForm)["stop"]:
        sharing.start_sharing(actor, project=project_id)
        return done(request, _("New decisions and lessons of this project will be shared."), LEARNING[1])
    for rule in sharing.list_sharing_rules(actor).filter(project=project_id):
        sharing.stop_sharing(actor, sharingrule_id=rule.id)
    return done(request, _("Nothing more will be shared automatically."), LEARNING[1])


def _kind_names(rule: LearningRule) -> str:
    if rule.learn_kinds is None:
        return str(_("Every kind"))
    return ", ".join(str(Memory.Kind(kind).label) for kind in rule.learn_kinds) or str(_("Nothing"))
