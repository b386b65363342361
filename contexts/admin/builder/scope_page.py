from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.utils.translation import gettext as _

from contexts.admin.builder import board
from contexts.curation import budgets, pins, ranking, sets
from contexts.curation.scopes import PERSONAL, Scope, readable_scope
from contexts.sessions.composing import compose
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
    try:
        _act(request, actor, scope.reference)
    except DaybookError as error:
        return _show(request, actor, scope, error=error.message)
    return HttpResponseRedirect(request.get_full_path())


def posted_order(request: HttpRequest) -> list[str]:
    """Returns the list as it was dragged, or with one entry moved by its "up" or "down" button."""
    order = request.POST.getlist("order")
    for button, step in (("up", -1), ("down", 1)):
        if (moved := request.POST.get(button)) in order:
            place = order.index(moved)
            order.insert(max(place + step, 0), order.pop(place))
    return order


def _act(request: HttpRequest, actor: Actor, scope: str) -> None:
    match request.POST.dict():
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
        case {"tokens": _tokens}:
            tokens, items = _number(request.POST, "tokens"), _number(request.POST, "items")
            budgets.set_budget(actor, scope=scope, tokens=tokens, items=items)
        case {"order": _order}:
            ranking.set_ranking(actor, scope=scope, order=posted_order(request))


def _show(request: HttpRequest, actor: Actor, scope: Scope, error: str = "") -> HttpResponseBase:
    composed = compose(actor, scope, max_tokens=_number(request.GET, "max_tokens"))
    rows, after = board.lay_out(composed)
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
