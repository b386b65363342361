from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from contexts.evidence import services
from contexts.evidence.candidates import CONFIRMATION, FILTER, LIKELY, REVERSAL, SEARCH, Nature
from contexts.evidence.packs import EvidenceHit
from memory.admin.base.forms import form_page
from memory.admin.base.site import show
from memory.admin.search import KIND_NAMES, FilterForm, filter_choices, filters_of
from memory.conversations.models import Message
from memory.identity.access import Actor

TITLE = _("Evidence")
TEMPLATE = "contexts/admin/evidence/evidence.html"
PAGE_SIZE = 20
_OWN_CHECK = "own"
NATURES = {
    Nature.PROPOSAL: _("Proposal"),
    Nature.DECISION: _("Decision"),
    Nature.ATTEMPT: _("Attempt"),
    Nature.OBSERVATION: _("Observation"),
}
CHECKS = {
    CONFIRMATION: (_("Explicit yes"), "db-success"),
    REVERSAL: (_("Takes a decision back"), "db-danger"),
    _OWN_CHECK: (_("Meets your check"), "db-primary"),
}


class EvidenceForm(FilterForm):
    field_order = ["question", "task", "check"]
    question = forms.CharField()
    task = forms.ChoiceField(
        label=_("Task"), required=False, choices=[(SEARCH, _("Find evidence")), (FILTER, _("Keep what meets it"))]
    )
    check = forms.CharField(label=_("Also check that…"), required=False)

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "question"]

    def has_options(self) -> bool:
        return any(field.value() not in (None, "", SEARCH) for field in self.options())


@dataclass(frozen=True)
class Shown:
    hit: EvidenceHit
    address: str
    author: StrOrPromise
    nature: StrOrPromise
    badges: list[tuple[StrOrPromise, str]]
    previous: list[tuple[StrOrPromise, str]]
    later: list["Shown"]


def evidence_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    choices = filter_choices(actor)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        pack = services.find_evidence(
            actor,
            question=data["question"],
            task=data["task"] or SEARCH,
            filters=filters_of(actor, data),
            checks={_OWN_CHECK: data["check"]} if data["check"] else {},
            top=PAGE_SIZE,
            plan="plan" in request.POST,
            run=request.POST.get("run"),
        )
        form = EvidenceForm(request.POST, choices=choices)
        return show(request, TEMPLATE, title=TITLE, form=form, pack=pack, hits=[_shown(hit) for hit in pack.hits])

    return form_page(request, EvidenceForm, submit, title=TITLE, choices=choices, template=TEMPLATE)


def _shown(hit: EvidenceHit) -> Shown:
    passage, verdict = hit.passage, hit.verdict
    kind = Message.Role(passage.role).label if passage.role else KIND_NAMES[passage.origin]
    return Shown(
        hit=hit,
        address=reverse(f"admin:{passage.origin}", args=[passage.id]),
        author=passage.title or passage.speaker or kind,
        nature=NATURES.get(verdict.nature, ""),
        badges=[CHECKS[name] for name, score in verdict.checks.items() if score >= LIKELY],
        previous=[(Message.Role(turn.role).label, turn.text) for turn in passage.before[-1:] if turn.role],
        later=[_shown(later) for later in hit.later],
    )
