"""Tells the list of notes which of them load when a session starts. The tag alone doesn't say."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, Q, QuerySet, TextChoices, Value, When
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memory.identity.access import Actor
from memory.notes.loading import places_of
from memory.notes.models import Note
from memory.notes.tags import ALWAYS_LOAD


class Pinning(TextChoices):
    """The values are in the order in which the column sorts."""

    PINNED = "pinned", _("Pinned")
    IN_A_SET = "set", _("Loads from a set")
    IDLE_TAG = "tag", _("Its tag has no effect")
    NONE = "unpinned", _("Not pinned")


def with_pinning(actor: Actor, notes: QuerySet[Note]) -> QuerySet[Note]:
    places = places_of(actor, notes)
    pinned = [note_id for note_id, found in places.items() if any(not place.set_name for place in found)]
    return notes.annotate(
        pinning=Case(
            When(id__in=pinned, then=Value(Pinning.PINNED)),
            When(id__in=list(places), then=Value(Pinning.IN_A_SET)),
            When(Q(tags__contains=[ALWAYS_LOAD], trashed_at=None), then=Value(Pinning.IDLE_TAG)),
            default=Value(Pinning.NONE),
        )
    )


class PinningFilter(admin.SimpleListFilter):
    title = _("pin")
    parameter_name = "pin"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Pinning.choices)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == Pinning.NONE:
            return queryset.filter(pinning__in=[Pinning.NONE, Pinning.IDLE_TAG])
        return queryset.filter(pinning=self.value()) if self.value() else queryset
