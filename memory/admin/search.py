from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, date_field, space_choices
from memory.admin.base.site import show
from memory.admin.excerpts import Excerpt, excerpt_of
from memory.ai import embedder
from memory.conversations.models import Message
from memory.core.errors import Invalid, TooLarge, Unavailable
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects
from memory.index import vectors
from memory.search import services
from memory.search.filters import Filters
from memory.search.hits import Hit, Hits

PAGE_SIZE = 30
KIND_NAMES = {"note": _("Note"), "message": _("Message"), "memory": _("Memory")}
REASONS = {
    "keywords": _("Same words"),
    "meaning": _("Similar meaning"),
    "context": _("With the turns around it"),
    "speaker": _("Who said it"),
    "time": _("When it was"),
    "form": _("Reads like a statement"),
    "age": _("Long unused"),
    "reranker": _("Read by the reranker"),
}


class FilterForm(Form):
    """The search page and the evidence page share these filters."""

    space = forms.ChoiceField(label=_("Space"), required=False)
    project = forms.ChoiceField(label=_("Project"), required=False)
    data_source = forms.CharField(label=_("Data source"), required=False)
    speaker = forms.CharField(label=_("Speaker"), required=False)
    since = date_field(label=_("From"), required=False)
    until = date_field(label=_("To"), required=False)


class SearchForm(FilterForm):
    field_order = ["q", "space", "kind", "project", "data_source", "speaker", "role"]
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("Any")), *KIND_NAMES.items()])
    role = forms.ChoiceField(
        label=_("Role"), required=False, choices=[("", _("User or assistant")), *Message.Role.choices]
    )
    thorough = forms.BooleanField(required=False)

    def filter_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("q", "thorough")]

    def is_filtered(self) -> bool:
        return any(field.value() for field in self.filter_fields())


@dataclass(frozen=True)
class Result:
    hit: Hit
    kind: StrOrPromise
    author: StrOrPromise
    space: str
    excerpt: Excerpt
    reasons: list[tuple[StrOrPromise, float]]


def search_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    choices = filter_choices(actor)
    form, hits = SearchForm(request.GET, choices=choices), None
    if form.is_valid() and form.cleaned_data["q"]:
        try:
            hits = _search(actor, form.cleaned_data)
        except (Invalid, TooLarge) as error:
            form.add_error(None, error.message)
    results = [_result(hit, dict(choices["space"])) for hit in hits or ()]
    return show(
        request,
        "memory/admin/search/search.html",
        title=_("Search"),
        form=form,
        searched=hits is not None,
        related=[result for result in results if _is_related(result.hit)],
        distant=[result for result in results if not _is_related(result.hit)],
        has_embedder=bool(embedder.describe()),
        is_degraded=hits is not None and hits.degraded,
        is_unread=hits is not None and not hits.degraded and _is_unread(form.cleaned_data["q"]),
        has_reranker=bool(settings.DAYBOOK_RERANKER),
        owed=vectors.owed(access.readable_space_ids(actor)),
    )


def filter_choices(actor: Actor) -> dict[str, Any]:
    return {
        "space": [("", _("All")), *space_choices(access.readable_spaces(actor))],
        "project": [("", _("Any")), *((str(project.id), str(project)) for project in list_projects(actor))],
    }


def filters_of(actor: Actor, data: dict[str, Any], **others: Any) -> Filters:
    return Filters(
        since=data["since"] and datetime.combine(data["since"], time.min, actor.zone),
        until=data["until"] and datetime.combine(data["until"], time.max, actor.zone),
        **{name: data[name] for name in ("space", "project", "data_source", "speaker")},
        **others,
    )


def _search(actor: Actor, data: dict[str, Any]) -> Hits:
    filters = filters_of(actor, data, kinds=[data["kind"]] if data["kind"] else [], role=data["role"])
    return services.search(
        actor, query=data["q"], filters=filters, limit=PAGE_SIZE, thorough=data["thorough"], explain=True
    )


def _is_unread(query: str) -> bool:
    try:
        return (model := embedder.get()) is not None and not embedder.reads(model, query)
    except Unavailable:
        return False


def _is_related(hit: Hit) -> bool:
    return hit.relevance >= services.RELEVANT


def _result(hit: Hit, space_names: dict[str, str]) -> Result:
    assert hit.explanation
    points = hit.explanation.points
    matched = hit.explanation.matched + hit.explanation.aliases
    return Result(
        hit=hit,
        kind=KIND_NAMES[hit.kind],
        author=Message.Role(hit.role).label if hit.role else _("See the memory"),
        space=space_names.get(str(hit.space), ""),
        excerpt=excerpt_of(hit.kind, hit.id, hit.text, start=hit.start, matched=matched),
        reasons=[(REASONS[group], points[group]) for group in REASONS if abs(points.get(group, 0)) >= 0.05],
    )
