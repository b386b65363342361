"""Profile fields are named slots. Each has the value that the latest memory in force gives it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from memory.core.errors import NotFound
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.identity.models import Project, Space
from memory.identity.spaces.policy import Definition
from memory.memories.models import Memory
from reflection.profile.models import FieldValue
from reflection.rules.models import LearningRule

LABELS = {
    "name": pgettext_lazy("profile field", "Name"),
    "pronouns": pgettext_lazy("profile field", "Pronouns"),
    "home": pgettext_lazy("profile field", "Home"),
    "job": pgettext_lazy("profile field", "Job"),
    "employer": pgettext_lazy("profile field", "Employer"),
    "household": pgettext_lazy("profile field", "Household"),
    "diet": pgettext_lazy("profile field", "Diet"),
    "language": pgettext_lazy("profile field", "Language"),
}
LONGEST_VALUE = 200


def current_values(
    actor: Actor, *, as_of: datetime | None = None, data_source: str = "", project: Project | None = None
) -> dict[str, FieldValue]:
    """The built-in fields come first. A value whose memory is muted, or whose line was removed, isn't given."""
    holds = Q(memory__status=Memory.Status.ACCEPTED)
    if as_of:
        holds |= Q(memory__status=Memory.Status.SUPERSEDED, memory__ended_at__gt=as_of)
        holds &= Q(memory__at__lte=as_of)
    values = _readable(actor).filter(holds, memory__category__muted=False).exclude(memory__profile_line__removed=True)
    if data_source:
        values = values.filter(memory__data_source__in=["", data_source])
    if project:
        values = values.filter(Q(memory__project=None) | Q(memory__project=project))
    last_said = Coalesce("memory__restated_at", "memory__at")
    latest = values.order_by("name", last_said.desc(), "-created_at").distinct("name")
    found = {value.name: value for value in latest.select_related("memory")}
    return {name: found[name] for name in (*LABELS, *found) if name in found}


@transaction.atomic
def remove_value(actor: Actor, *, name: str) -> None:
    """Its memory stays, and an earlier value that still holds takes its place."""
    if not (value := current_values(actor).get(name)):
        raise NotFound(_("profile field"))
    value = access.get_writable(actor, FieldValue, value.id, lock=True)
    access.require_person(actor)
    audit.record(actor, "profile.remove", value)
    value.value, value.removed = "", True
    value.save()


def may_give_values(memory: Memory) -> bool:
    return memory.own and memory.space.is_personal


def custom_fields_for(memory: Memory) -> dict[str, Definition]:
    """Reads them afresh. A memory that holds in every data source is read for the fields of each."""
    space = Space.objects.filter(id=memory.space_id)
    rules = LearningRule.objects.filter(space=memory.space_id)
    if memory.data_source:
        rules = rules.filter(data_source=memory.data_source)
    own = space.values_list(Coalesce("application__profile_fields", "profile_fields"), flat=True)
    return {each["name"]: each for fields in (*own, *rules.values_list("profile_fields", flat=True)) for each in fields}


def store_values(memory: Memory, values: Mapping[str, str], *, only_custom: bool) -> None:
    """The ledger is open."""
    rows = FieldValue.objects.filter(memory=memory, removed=False)
    (rows.exclude(name__in=LABELS) if only_custom else rows).delete()
    new = [
        FieldValue(space=memory.space, memory=memory, name=name, value=value)
        for name, value in values.items()
        if len(value) <= LONGEST_VALUE
    ]
    FieldValue.objects.bulk_create(new, ignore_conflicts=True)


def drop_unsaid(memories: Sequence[Memory]) -> None:
    """Words that an edit or an erasure took out of a memory leave its fields at once."""
    for memory in memories:
        FieldValue.objects.filter(
            id__in=[row.id for row in memory.field_values.all() if row.value not in memory.text]
        ).delete()


def _readable(actor: Actor) -> QuerySet[FieldValue]:
    access.require_personal_space(actor)
    return access.readable(actor, FieldValue).filter(removed=False)
