from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import edit_page, form_page, posted, space_choices
from memory.admin.base.site import Crumb, done, paginate, render_parts, show
from memory.admin.memories import forms
from memory.core.validators import check_choice
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project, Space
from memory.memories import doubts, events, services, sharing, verdicts
from memory.memories.categories import services as categories
from memory.memories.category_labels import label_of
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.memories.successors import list_successors

MEMORIES: Crumb = (_("Memories"), reverse_lazy("admin:memory_memory_changelist"))
QUOTES_SHOWN = 10
FORMS: dict[str, type[forms.MemoryForm]] = {Memory.Kind.LESSON: forms.LessonForm, Memory.Kind.EVENT: forms.EventForm}

ACTS: dict[str, tuple[Callable[..., object], StrOrPromise]] = {
    "accept": (verdicts.accept_memory, _("Accepted. Your agents can now recall it.")),
    "reject": (verdicts.reject_memory, _("Rejected. It won't be learned again.")),
    "uphold": (verdicts.uphold_memory, _("It still holds. Those words won't doubt it again.")),
    "end": (verdicts.end_memory, _("Ended. The later words take its place.")),
    "keep": (verdicts.keep_memory, _("Kept. It will never be forgotten automatically.")),
    "unkeep": (verdicts.unkeep_memory, _("No longer kept.")),
    "trash": (verdicts.trash_memory, _("Moved to the trash.")),
    "restore": (verdicts.restore_memory, _("Restored.")),
}

# `config.wiring.hooks` adds other subjects' panels and buttons here. Each returns HTML, or "" to show nothing.
panel_hooks: list[Callable[[HttpRequest, Actor, Memory], str]] = []
button_hooks: list[Callable[[HttpRequest, Actor, Memory], str]] = []


def add_memory(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        data["category"] = categories.name_meant(actor, typed=data["category"], space=data["space"])
        memory = services.create_memory(actor, **data, override=True)
        return done(request, _("Added.") if memory.times_said == 1 else _("This was known already."), _address(memory))

    access.require_person(actor)
    choices = {
        "space": space_choices(access.writable_spaces(actor)),
        "project": [("", _("None")), *_project_choices(actor)],
    }
    return form_page(request, forms.NewMemoryForm, submit, title=_("Add a memory"), parent=MEMORIES, choices=choices)


def memory_page(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = services.get_memory(actor, memory_id=memory_id)
    if request.method == "POST":
        return done(request, _act(request, actor, memory), _address(memory))
    return show(
        request,
        "memory/admin/memories/memory.html",
        title=memory.get_kind_display(),
        parent=MEMORIES,
        memory=memory,
        metadata=memory.metadata.items(),
        project=access.readable(actor, Project).filter(id=memory.project_id).first() if memory.project_id else None,
        sources=memory.sources.reverse()[:QUOTES_SHOWN],
        successors=list_successors(actor, memory_id=memory.id) if memory.superseded_by_id else [],
        ended=memory.supersedes.order_by("-at")[:QUOTES_SHOWN],
        doubt=doubts.doubt_of(memory),
        doubted=memory.doubts.order_by("-at")[:QUOTES_SHOWN],
        copies=services.all_memories(actor).filter(services.IN_FORCE, shared_from=memory).select_related("space"),
        page=paginate(request, services.list_history(actor, memory_id=memory_id), 20),
        may_write=access.may_write_in(actor, memory.space_id),
        buttons=render_parts(button_hooks, request, actor, memory),
        panels=render_parts(panel_hooks, request, actor, memory),
    )


def edit_memory(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = access.get_writable(actor, Memory, memory_id)

    def initial() -> dict[str, Any]:
        return {
            **vars(memory),
            "category": label_of(memory.category.name),
            "happened_on": memory.happened_on and memory.happened_on.isoformat(),
            "amount": None if memory.amount is None else f"{memory.amount.normalize():f}",
        }

    def submit(changes: dict[str, Any]) -> HttpResponseBase:
        kind = changes.get("kind", memory.kind)
        if kind != Memory.Kind.LESSON:
            changes.pop("severity", None)
        if "category" in changes:
            changes["category"] = categories.name_meant(actor, typed=changes["category"], space=memory.space_id)
        details = _changed_details(memory, changes)
        changes |= details if kind == Memory.Kind.EVENT else {}
        services.update_memory(actor, memory_id=memory_id, version=memory.version, **changes)
        return done(request, _("Saved."), _address(memory))

    form, locks = FORMS.get(memory.kind, forms.MemoryForm), (open_ledger(memory.space), memory)
    return edit_page(request, form, submit, title=_("Edit"), parent=_crumb(memory), initial=initial, locks=locks)


def share_memory(request: HttpRequest, actor: Actor, memory_id: UUID) -> HttpResponseBase:
    memory = access.get_writable(actor, Memory, memory_id)
    spaces = space_choices(access.writable_spaces(actor).filter(kind=Space.Kind.SHARED))
    places = [(f"space:{key}", name) for key, name in spaces]
    places += [(f"project:{key}", name) for key, name in _project_choices(actor, space__kind=Space.Kind.SHARED)]
    if not places:
        return show(request, "memory/admin/memories/nowhere_to_share.html", title=_("Share"), parent=_crumb(memory))

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        field, _colon, key = data["place"].partition(":")
        copy = sharing.share_memory(actor, memory_id=memory_id, **{field: key})
        waits = copy.status == Memory.Status.PENDING
        return done(request, _("Shared. It waits for review there.") if waits else _("Shared."), _address(copy))

    return form_page(
        request,
        forms.ShareForm,
        submit,
        title=_("Share"),
        button=_("Share"),
        parent=_crumb(memory),
        intro=_("Teammates' agents get a copy, with your name and the quote. The conversation stays yours."),
        choices={"place": places},
        initial={"place": f"project:{memory.project_id}"},
    )


def categories_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(
        request,
        "memory/admin/memories/categories.html",
        title=_("Categories"),
        page=paginate(request, categories.list_categories(replace(actor, language=get_language() or "")), 24),
        writable=set(access.writable_space_ids(actor)),
    )


@require_POST
def mute_category(request: HttpRequest, actor: Actor, category_id: UUID) -> HttpResponseBase:
    category = categories.set_muted(actor, category_id=category_id, muted=not posted(request, forms.MuteForm)["unmute"])
    message = _("“%(name)s” is muted.") if category.muted else _("“%(name)s” reaches your agents again.")
    return done(
        request, message % {"name": label_of(category.name)}, f"{reverse('admin:categories')}?{request.GET.urlencode()}"
    )


def _project_choices(actor: Actor, **filters: str) -> list[tuple[str, str]]:
    projects = access.writable(actor, Project).filter(**filters).select_related("space").order_by("space__name", "name")
    return [(str(project.id), f"{project.space} / {project}") for project in projects]


def _changed_details(event: Memory, changes: dict[str, Any]) -> dict[str, Any]:
    """Takes the day and the amount out of `changes`. What wasn't touched is left out, so that it follows a new text."""
    details = {"happened_on": changes.pop("happened_on")} if "happened_on" in changes else {}
    if changes.keys() & {"amount", "unit"}:
        value, unit = changes.pop("amount", event.amount), changes.pop("unit", event.unit)
        details |= {"amount": None if value is None else events.Amount(value, unit), "drop_amount": value is None}
    return details


def _act(request: HttpRequest, actor: Actor, memory: Memory) -> StrOrPromise:
    data = posted(request, forms.MemoryActForm)
    if data["version"]:
        verdicts.restore_memory(actor, memory_id=memory.id, version=data["version"])
        return _("The earlier text is back.")
    service, message = ACTS[check_choice("act", data["act"], ACTS)]
    service(actor, memory_id=memory.id)
    return message


def _address(memory: Memory) -> str:
    return reverse("admin:memory", args=[memory.id])


def _crumb(memory: Memory) -> Crumb:
    return memory.get_kind_display(), _address(memory)
