"""This module turns a memory into an item of its category's file, and an item into a memory."""

from datetime import UTC
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers

from memory.core.errors import Invalid, NotFound
from memory.core.fields import MetadataField, Moment
from memory.core.validators import check_name
from memory.identity.access import Actor
from memory.identity.models import Project, Space
from memory.identity.spaces import projects
from memory.memories import services as memories
from memory.memories import storing, verdicts
from memory.memories.categories.services import set_muted
from memory.memories.events import Amount, amount_of
from memory.memories.ledger import open_ledger
from memory.memories.models import Category, Memory, MemoryChange
from memory.transfer.vaults.category_file import CategoryFile, Item
from memory.transfer.vaults.report import Outcome, Report

# Memories in these stages are left out of a session, so a copy must know of them.
_LATE_STAGES = (Memory.Stage.ARCHIVED, Memory.Stage.COMPRESSED)


class _Details(serializers.Serializer[Any]):
    kind = serializers.CharField(required=False)
    at = Moment(required=False)
    happened_on = serializers.DateField(required=False)
    amount = serializers.DecimalField(max_digits=20, decimal_places=4, required=False)
    unit = serializers.CharField(required=False, allow_blank=True)
    severity = serializers.CharField(required=False)
    speaker = serializers.CharField(required=False)
    own = serializers.BooleanField(required=False)
    data_source = serializers.CharField(required=False)
    metadata = MetadataField(required=False)
    project = serializers.CharField(required=False)
    project_space = serializers.CharField(required=False)
    kept = serializers.BooleanField(required=False)
    stage = serializers.ChoiceField(_LATE_STAGES, required=False)


def current_memories(space: Space) -> QuerySet[Memory]:
    """Returns the memories that are in force, or waiting for review."""
    found = Memory.objects.filter(memories.IN_FORCE | Q(status=Memory.Status.PENDING), space=space)
    return found.select_related("project__space").defer("lookup_keys").order_by("at", "created_at", "id")


def listed_memories(space: Space) -> QuerySet[Memory]:
    """A Dream result stands for its sources. It may have the very words of one, and a line can be only one memory."""
    return memories.without_merged(current_memories(space))


def item_of(memory: Memory) -> Item:
    project = memory.project
    details = {
        "kind": memory.kind,
        "at": memory.at.astimezone(UTC).isoformat(timespec="seconds"),
        "happened_on": memory.happened_on and memory.happened_on.isoformat(),
        "amount": memory.amount is not None and str(Amount(memory.amount)),
        "unit": memory.unit,
        "severity": memory.severity,
        "speaker": memory.speaker,
        "data_source": memory.data_source,
        "project": project and project.path,
        "project_space": project and project.space_id != memory.space_id and project.space.slug,
        "metadata": dict(sorted(memory.metadata.items())),
        "kept": memory.kept,
        "stage": memory.stage in _LATE_STAGES and memory.stage,
    }
    given = {name: value for name, value in details.items() if value}
    return Item(memory.text, given if memory.own else given | {"own": False})


def find_category(actor: Actor, space: Space, file: CategoryFile) -> Category:
    if found := Category.objects.filter(space=space, name__iexact=check_name("category", file.name)).first():
        return found
    with open_ledger(space, actor) as ledger:
        return storing.find_category(ledger, file.name)


def mute(actor: Actor, category: Category, *, muted: bool, path: str, report: Report) -> None:
    if category.muted != muted:
        set_muted(actor, category_id=category.id, muted=muted)
        category.muted = muted
        report.add(Outcome.UPDATED, path, _("muted") if muted else _("unmuted"))


def add_memory(actor: Actor, category: Category, item: Item, *, path: str, report: Report) -> None:
    """The memory is checked for twins, corrections and erasure, like any that is written directly."""
    details = _read_details(item)
    kept, stage = details.pop("kept", False), details.pop("stage", None)
    folder, slug = details.pop("project", ""), details.pop("project_space", "")
    try:
        project = _project(actor, category.space, folder, slug).id if folder else None
    except NotFound:
        project = None
        report.add(Outcome.WARNING, path, _("There is no project %s, so its memory has none.") % f"{slug}/{folder}")

    memory = memories.create_memory(
        actor, text=item.text, category=category.name, space=category.space_id, project=project, **details
    )
    if memory.times_said > 1 or memory.status not in (Memory.Status.ACCEPTED, Memory.Status.PENDING):
        report.add(Outcome.WARNING, path, _("Already known, corrected or rejected: %s") % item.text)
        return
    if kept:
        verdicts.keep_memory(actor, memory_id=memory.id)
    if stage:
        with memories.editing(actor, memory.id) as (ledger, stored):
            ledger.change(stored, MemoryChange.Reason.EDITED, stage=stage)
    report.add(Outcome.ADDED, path, _("a memory"))


def event_edits(event: Memory, item: Item) -> dict[str, Any]:
    """Returns the day and the amount where the comment has new ones. The others follow the text."""
    stored = {"happened_on": event.happened_on, "amount": amount_of(event)}
    given = _read_details(item) if event.happened_on else {}
    return {name: given[name] for name, value in stored.items() if given.get(name, value) != value}


def _read_details(item: Item) -> dict[str, Any]:
    given = _Details(data=item.details)
    if not given.is_valid():
        raise Invalid(next(iter(given.errors)), _("The comment after a memory has a wrong value here."))
    details = dict(given.validated_data)
    unit = details.pop("unit", "")
    return details | ({"amount": Amount(details["amount"], unit)} if "amount" in details else {})


def _project(actor: Actor, space: Space, folder: str, slug: str) -> Project:
    if slug:
        return projects.get_project(actor, project=f"{slug}/{folder}")
    # In an import, the project's mark may still be to come.
    found = Project.objects.filter(space=space, path=folder).first()
    return found or projects.create_project(actor, space=space.id, path=folder)
