"""Keeps the values of custom profile fields in step with their definitions."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import JSONArray, JSONObject

from memory.identity.models import Application, Space
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.transfer.imports.daybook.settings_file import had_same_fields
from memory.transfer.uploads.loader import Loader
from reflection.profile.fields import LABELS
from reflection.profile.models import FieldValue
from reflection.rules.models import LearningRule


def follow_definitions(owner: Application | Space) -> None:
    """The sweep finds the memories that are to be read again, so nothing is woken for each user of an application."""
    _drop_undefined(owner)
    _read_again(Memory.objects.filter(space__in=_personal_spaces(owner)))


def follow_import(loader: Loader) -> None:
    """The memories that an export brought, and those that were here, are each read for the other side's fields."""
    rules = loader.rows(LearningRule).exclude(profile_fields=[])
    new_rules, new_memories = loader.added_rows(LearningRule), loader.added_rows(Memory)
    _drop_undefined(loader.space)
    if rules.filter(id__in=new_rules).exists():
        _read_again(loader.rows(Memory).exclude(id__in=new_memories))
    if rules.exclude(id__in=new_rules).exists() or (loader.space.policy.profile_fields and not had_same_fields(loader)):
        _read_again(new_memories)


def _drop_undefined(owner: Application | Space) -> None:
    """The mark of a removed value stays, so that defining its field again doesn't bring it back."""
    policy = owner.policy if isinstance(owner, Space) else owner
    everywhere = [*LABELS, *(each["name"] for each in policy.profile_fields)]
    rules = LearningRule.objects.filter(
        space=OuterRef("space"), profile_fields__contains=JSONArray(JSONObject(name=OuterRef("name")))
    )
    of_its_source = rules.filter(data_source=OuterRef("memory__data_source"))
    by_rule = Q(Exists(of_its_source)) | Q(Exists(rules), memory__data_source="")
    values = FieldValue.objects.filter(space__in=_personal_spaces(owner), removed=False)
    values.exclude(name__in=everywhere).exclude(by_rule).delete()


def _read_again(memories: QuerySet[Memory]) -> None:
    """An application has too many ledgers to hold, and waiting without one could deadlock. So busy rows come later."""
    read = memories.filter(own=True, unread="")
    free = read.select_for_update(of=["self"], skip_locked=True, no_key=True)
    Memory.objects.filter(id__in=free.values("id")).update(unread=Memory.Unread.FIELDS)
    if busy := list(read.values_list("id", flat=True)):
        transaction.on_commit(partial(_mark_in_turn, busy))


def _mark_in_turn(memory_ids: Sequence[UUID]) -> None:
    memories = Memory.objects.filter(id__in=memory_ids, unread="")
    for space in Space.objects.filter(id__in=memories.values("space")):
        with open_ledger(space):
            memories.filter(space=space).update(unread=Memory.Unread.FIELDS)


def _personal_spaces(owner: Application | Space) -> QuerySet[Space]:
    theirs = Q(id=owner.id) if isinstance(owner, Space) else Q(application=owner)
    return Space.objects.filter(theirs, kind=Space.Kind.PERSONAL)
