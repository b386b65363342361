from typing import Any

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.utils.translation import gettext as _

from contexts.admin.builder import board
from contexts.admin.builder.forms import BudgetForm, ScopeActForm
from contexts.curation import budgets, pins, ranking, sets
from contexts.curation.models import Budget
from contexts.curation.reach import who_misses
from contexts.curation.scopes import PERSONAL, Scope, readable_scope
from contexts.sessions.composing import compose
from memory.admin.base.forms import posted, posted_edit
from memory.admin.base.refusals import explain
from memory.admin.base.site import show
from memory.core.errors import DaybookError, Invalid
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects
from memory.memories.categories import services as categories


def builder_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    scope = readable_scope(actor, request.GET.get("scope") or PERSONAL)
    if request.method != "POST":
        return _show(request, actor, scope)
    data = posted(request, ScopeActForm)
    if data["tokens"]:
        _set_budget(request, actor, scope)
    else:
        try:
            _act(actor, scope.reference, {name: value for name, value in data.items() if value})
        except DaybookError as error:
            return _show(request, actor, scope, error=explain(error, {}))
    return HttpResponseRedirect(request.get_full_path())


def _set_budget(request: HttpRequest, actor: Actor, scope: Scope) -> None:
    # The space stands in for a budget that has no row yet.
    locks = (access.writable_space(actor, scope.space_id), Budget.objects.filter(**scope.columns))
    with posted_edit(request, BudgetForm, initial=lambda: vars(budgets.limits_of(scope)), locks=locks) as limits:
        budgets.set_budget(actor, scope=scope.reference, **limits)


def _act(actor: Actor, scope: str, pressed: dict[str, Any]) -> None:
    match pressed:
        case {"pick": note}:
            pins.pin_note(actor, scope=scope, note=note)
        case {"unpin": pin_id}:
            pins.unpin(actor, pin_id=pin_id)
        case {"attach": set_id}:
            sets.attach_set(actor, context_set_id=set_id, scope=scope)
        case {"detach": set_id}:
            sets.detach_set(actor, context_set_id=set_id, scope=scope)
        case {"mute": category_id}:
            categories.mute_category(actor, category_id=category_id)
        case {"unmute": category_id}:
            categories.unmute_category(actor, category_id=category_id)
        case {"order": order}:
            ranking.set_ranking(actor, scope=scope, order=order)


def _show(request: HttpRequest, actor: Actor, scope: Scope, error: str = "") -> HttpResponseBase:
    composed = compose(actor, scope, max_tokens=_number(request.GET, "max_tokens"))
    rows, after = board.lay_out(composed, who_misses(actor, scope, composed.slots))
    placed = [slot.id for slot in composed.slots]
    offered = sets.list_sets(actor).exclude(id__in=placed)
    return show(
        request,
        "contexts/admin/builder/builder.html",
        title=_("Context"),
        error=error,
        scope=scope,
        projects=list_projects(actor),
        may_write=access.may_write_in(actor, scope.space_id),
        limits=budgets.limits_of(scope),
        composed=composed,
        rows=rows,
        after=after,
        picks=board.pick_notes(actor, request.GET.get("q", ""), without=placed),
        sets=[found for found in offered if not (scope.project and found.space.is_personal)],
        categories=categories.list_categories(actor).rows.filter(
            space__in=[scope.space_id, actor.user.personal_space_id]
        ),
    )


def _number(data: QueryDict, name: str) -> int | None:
    try:
        return int(data.get(name, "")) if data.get(name) else None
    except ValueError:
        raise Invalid(name, _("Must be a whole number.")) from None
