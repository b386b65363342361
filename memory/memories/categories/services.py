from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from memory.core.listing import Listing
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Space
from memory.memories import hooks
from memory.memories.categories.summaries import IN_USE, OF_THE_USER, PRELOADED, Summary, summarise
from memory.memories.category_labels import built_in_labelled, label_of
from memory.memories.models import Category, Memory
from memory.memories.services import without_merged


@dataclass(frozen=True)
class Described:
    id: UUID
    space: Space
    name: str
    label: str
    muted: bool
    summary: str
    memory_count: int  # Of accepted memories.


def list_categories(
    actor: Actor, *, space: Reference | None = None, muted: bool | None = None
) -> Listing[Category, Described]:
    rows = access.readable(actor, Category).select_related("space").order_by("space__kind", "space__name", "name", "id")
    if space:
        rows = rows.filter(space=access.readable_space(actor, space))
    return Listing(rows if muted is None else rows.filter(muted=muted), partial(_describe, actor))


def get_category(actor: Actor, *, category_id: Reference) -> Described:
    return _describe(actor, [access.get_readable(actor, Category, category_id)])[0]


def mute_category(actor: Actor, *, category_id: Reference) -> Described:
    return set_muted(actor, category_id=category_id, muted=True)


def unmute_category(actor: Actor, *, category_id: Reference) -> Described:
    return set_muted(actor, category_id=category_id, muted=False)


@transaction.atomic
def set_muted(actor: Actor, *, category_id: Reference, muted: bool) -> Described:
    category = access.get_writable(actor, Category, category_id, lock=True)
    if category.muted != muted:
        category.muted = muted
        category.save(update_fields=["muted"])
        audit.record(actor, "category.mute" if muted else "category.unmute", category)
    return _describe(actor, [category])[0]


def preloaded_summaries(actor: Actor, *, without: Sequence[UUID] = ()) -> list[Summary]:
    """Returns the summaries of the user's own memories that a session starts with."""
    memories = access.readable(actor, Memory).filter(PRELOADED, space=actor.user.personal_space_id)
    return summarise(memories.filter(category__muted=False).exclude(id__in=without), zone=actor.zone)


def names_in_use(actor: Actor, *, space_ids: Sequence[UUID]) -> list[str]:
    """Returns the names of the categories that hold a memory in use and aren't muted."""
    used = Exists(Memory.objects.filter(IN_USE, category=OuterRef("id")))
    categories = access.readable(actor, Category).filter(used, space__in=space_ids, muted=False)
    return sorted(set(categories.values_list("name", flat=True)))


def name_meant(actor: Actor, *, typed: str, space: Reference) -> str:
    """Reads a built-in category's label on a page as that category, unless the space has its own of that name."""
    built_in = built_in_labelled(typed)
    if built_in is None:
        return typed
    own = access.readable(actor, Category).filter(space=access.readable_space(actor, space), name__iexact=typed)
    return typed if own.exists() else built_in


def _describe(actor: Actor, categories: Sequence[Category]) -> list[Described]:
    if not categories:
        return []
    memories = Memory.objects.filter(category__in=categories, status=Memory.Status.ACCEPTED)
    counts = dict(without_merged(memories).values_list("category_id").annotate(Count("id")))
    # A personal category shows only what a session may get, and the user's events.
    shown = memories.filter(OF_THE_USER | ~Q(space=actor.user.personal_space_id))
    texts = {summary.id: summary.text for summary in summarise(shown, zone=actor.zone)}
    language = hooks.reader_language(actor)
    return [
        Described(
            row.id,
            row.space,
            row.name,
            label_of(row.name, language),
            row.muted,
            texts.get(row.id, ""),
            counts.get(row.id, 0),
        )
        for row in categories
    ]
