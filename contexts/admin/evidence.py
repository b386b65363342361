from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from contexts.evidence import services
from contexts.evidence.candidates import CONFIRMATION, FILTER, LIKELY, REVERSAL, SEARCH, Nature
from contexts.evidence.packs import EvidenceHit, Pack
from memory.admin.base.forms import button_field, form_page
from memory.admin.base.site import show
from memory.admin.excerpts import Excerpt, excerpt_of
from memory.admin.search import KIND_NAMES, FilterForm, filter_choices, filters_of
from memory.conversations.models import Message
from memory.core.errors import NotFound
from memory.identity.access import Actor
from memory.language.terms import keywords, terms, words_among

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
    keeps_draft = False
    field_order = ["question", "task", "check"]
    question = forms.CharField()
    task = forms.ChoiceField(
        label=_("Task"), required=False, choices=[(SEARCH, _("Find evidence")), (FILTER, _("Keep what meets it"))]
    )
    check = forms.CharField(label=_("Also check that…"), required=False)
    # Buttons send these.
    plan = button_field()
    run = forms.CharField(required=False)

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("question", "plan", "run")]

    def has_options(self) -> bool:
        return any(field.value() not in (None, "", SEARCH) for field in self.options())


@dataclass(frozen=True)
class Shown:
    hit: EvidenceHit
    excerpt: Excerpt
    author: StrOrPromise
    nature: StrOrPromise
    badges: list[tuple[StrOrPromise, str]]
    later: list["Shown"]


def evidence_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    """A POST judges, and leads to an address that shows the run again for nothing. So Back and Reload spend nothing."""
    choices = filter_choices(actor)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        pack = _find(actor, data, plan=data["plan"], run=data["run"] or None)
        if not pack.plan and not pack.run:  # On a full disk, the run wasn't saved.
            return _show(request, EvidenceForm(data, choices=choices), pack)
        if pack.stop_reason == "error":
            messages.error(request, pack.gaps[0])
        asked = {name: value for name, value in (data | {"run": pack.run}).items() if value}
        return HttpResponseRedirect(f"{request.path}?{urlencode(asked)}")

    form = EvidenceForm(request.GET, choices=choices)
    if request.method == "GET" and form.is_valid() and (form.cleaned_data["run"] or form.cleaned_data["plan"]):
        data = form.cleaned_data
        with suppress(NotFound):  # A run expires. Its question is then ready to be asked again.
            return _show(request, form, _find(actor, data, plan=data["plan"], run=data["run"] or None, replay=True))
    initial = request.GET.dict()
    return form_page(request, EvidenceForm, submit, title=TITLE, initial=initial, choices=choices, template=TEMPLATE)


def _find(actor: Actor, data: dict[str, Any], **options: Any) -> Pack:
    return services.find_evidence(
        actor,
        question=data["question"],
        task=data["task"] or SEARCH,
        filters=filters_of(actor, data),
        checks={_OWN_CHECK: data["check"]} if data["check"] else {},
        top=PAGE_SIZE,
        **options,
    )


def _show(request: HttpRequest, form: EvidenceForm, pack: Pack) -> HttpResponseBase:
    question = form.data["question"]
    hits = [_shown(hit, question) for hit in pack.hits]
    return show(request, TEMPLATE, title=TITLE, form=form, pack=pack, hits=hits)


def _shown(hit: EvidenceHit, question: str) -> Shown:
    passage, verdict = hit.passage, hit.verdict
    kind = Message.Role(passage.role).label if passage.role else KIND_NAMES[passage.origin]
    matched = words_among(question, set(keywords(question)) & set(terms(passage.excerpt)))
    return Shown(
        hit=hit,
        excerpt=excerpt_of(passage.origin, passage.id, passage.excerpt, start=passage.start, matched=matched),
        author=passage.title or passage.speaker or kind,
        nature=NATURES.get(verdict.nature, ""),
        badges=[CHECKS[name] for name, score in verdict.checks.items() if score >= LIKELY],
        later=[_shown(later, question) for later in hit.later],
    )
