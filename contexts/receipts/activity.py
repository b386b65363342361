"""Reads receipts back for a person: what each call handed over, as far as they may still see it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, F, OuterRef, Prefetch, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Left, TruncDate
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from contexts.receipts.models import Receipt
from contexts.receipts.services import list_receipts
from contexts.receipts.versions import LONGEST_BODY, read_versions
from memory.conversations.browsing import list_conversations
from memory.conversations.models import Message, Round
from memory.conversations.services import with_messages
from memory.core.base_models import Row
from memory.episodes.models import Episode
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.category_labels import label_of
from memory.memories.models import Category, Memory
from memory.notes.models import Note
from reflection.profile.models import INFERRED, FieldValue, ProfileLine
from reflection.signals.models import Signal

_LONGEST = 300


@dataclass(frozen=True)
class Kind:
    model: type[Row]
    label: StrOrPromise
    text: str  # The column to show.
    page: str = ""
    versioned: bool = False


KINDS = {
    "note": Kind(Note, _("Note"), "title", "admin:note", versioned=True),
    "memory": Kind(Memory, _("Memory"), "text", "admin:memory", versioned=True),
    "message": Kind(Message, _("Message"), "content", "admin:message"),
    "episode": Kind(Episode, _("Episode"), "text", versioned=True),
    "round": Kind(Round, _("History"), "summary"),
    "category": Kind(Category, _("Category"), "name"),
    "signal": Kind(Signal, _("Signal"), "text", "admin:signal", versioned=True),
    "profile": Kind(ProfileLine, _("Profile"), "text", "admin:profile", versioned=True),
    "field": Kind(FieldValue, _("Profile"), "value", "admin:profile"),
}


@dataclass(frozen=True)
class Handed:
    id: UUID
    kind: Kind
    version: int | None
    text: str | None  # As it was handed over. None when it is gone, hidden by now, or no longer kept.
    has_changed: bool
    body: str = ""  # Of a note that has changed, as it was.
    is_unkept: bool = False  # The row is still there, but not the text that it had.


@dataclass(frozen=True)
class Opened:
    receipt: Receipt
    items: Sequence[Handed]
    more: int


@dataclass(frozen=True)
class Day:
    day: date
    found: int
    empty: int


def list_replies(actor: Actor) -> QuerySet[Round]:
    """Lists the user's live rounds, newest first."""
    own = access.readable(actor, Round).filter(space=actor.user.personal_space_id, thread__stream__imported=False)
    return with_messages(own).prefetch_related(Prefetch("thread", list_conversations(actor))).order_by("-at", "-index")


def cited_by(actor: Actor, rounds: Sequence[Round], *, most_items: int) -> list[tuple[Round, list[Opened]]]:
    receipts = list_receipts(actor).filter(id__in=[id_ for round_ in rounds for id_ in round_.receipt_ids])
    opened = {entry.receipt.id: entry for entry in open_receipts(actor, receipts, most_items=most_items)}
    return [(round_, [opened[id_] for id_ in round_.receipt_ids if id_ in opened]) for round_ in rounds]


def open_receipts(actor: Actor, receipts: QuerySet[Receipt], *, most_items: int | None = None) -> list[Opened]:
    listed = [(receipt, _said(receipt)) for receipt in receipts.select_related("key")]
    ids = defaultdict(set)
    for _receipt, items in listed:
        for item in items[:most_items]:
            ids[item["kind"]].add(item["id"])
    current = {key: value for kind in ids for key, value in _read(actor, KINDS[kind], ids[kind]).items()}
    outdated = defaultdict(set)
    for _receipt, items in listed:
        for item in items[:most_items]:
            if item["id"] in current and item["version"] not in (None, current[item["id"]][1]):
                outdated[item["kind"]].add((item["id"], item["version"]))
    earlier = {kind: read_versions(actor, KINDS[kind].model, versions) for kind, versions in outdated.items()}

    def handed(item: Mapping[str, Any]) -> Handed:
        id_, kind, version = item["id"], item["kind"], item["version"]
        about = UUID(id_), KINDS[kind], version
        if (id_, version) not in outdated[kind]:
            return Handed(*about, current[id_][0] if id_ in current else None, has_changed=False)
        if then := earlier[kind].get((id_, version)):
            return Handed(*about, _cut(then.text), has_changed=True, body=_cut(then.body, LONGEST_BODY))
        return Handed(*about, None, has_changed=True, is_unkept=True)

    return [
        Opened(receipt, [*map(handed, items[:most_items])], more=len(items) - len(items[:most_items]))
        for receipt, items in listed
    ]


def recalls_by_day(actor: Actor, *, days: int) -> list[Day]:
    """Counts recalls for each day in the user's time zone, oldest first."""
    first = timezone.now().astimezone(actor.zone).date() - timedelta(days=days - 1)
    recent = list_receipts(actor).filter(created_at__gte=datetime.combine(first, time(), actor.zone))
    by_day = (
        recent.exclude(call=Receipt.Call.SESSION).order_by().values_list(TruncDate("created_at", tzinfo=actor.zone))
    )
    rows = by_day.annotate(found=Count("id", filter=Q(tokens__gt=0)), empty=Count("id", filter=Q(tokens=0)))
    counts = {day: (found, empty) for day, found, empty in rows}
    return [Day(day, *counts.get(day, (0, 0))) for day in (first + timedelta(days=step) for step in range(days))]


def _said(receipt: Receipt) -> list[Mapping[str, Any]]:
    """A memory with no version is cited only as the origin of a profile line, which already says it."""
    return [item for item in receipt.items if item["kind"] != "memory" or item["version"]]


def _read(actor: Actor, kind: Kind, ids: set[str]) -> dict[str, tuple[str, int]]:
    rows = access.readable(actor, kind.model).filter(id__in=ids)
    found = list(rows.values_list("id", _shown(kind), F("version") if kind.versioned else Value(0)))
    if kind.model is Category:
        found = [(id_, label_of(name), version) for id_, name, version in found]
    elif kind.model is ProfileLine:
        inferred = set(rows.filter(INFERRED).values_list("id", flat=True))
        found = [(id_, gettext(text) if id_ in inferred else text, version) for id_, text, version in found]
    return {str(id_): (_cut(text), version) for id_, text, version in found}


def _cut(text: str, length: int = _LONGEST) -> str:
    return f"{text[:length]}…" if text[length:] else text


def _shown(kind: Kind) -> Left:
    if kind.model is Round:
        opening = Message.objects.filter(round=OuterRef("id")).exclude(role=Message.Role.SYSTEM).order_by("sequence")
        return Left(Coalesce(Subquery(opening.values("content")[:1]), kind.text), _LONGEST + 1)
    return Left(kind.text, _LONGEST + 1)
