"""Reads pins and sets across all of an actor's scopes."""

from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.contrib.postgres.fields import ArrayField
from django.db.models import (
    Case,
    CharField,
    Count,
    Exists,
    ExpressionWrapper,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Concat, Length
from django.db.models.lookups import StartsWith
from django.utils.translation import gettext as _

from contexts.curation.models import ContextSet, Placement
from contexts.curation.scopes import readable_scope
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.models import Project
from memory.notes.models import Note
from memory.notes.services import list_notes
from memory.notes.tags import ALWAYS_LOAD


def list_pinned_notes(actor: Actor, *, scope: Reference | None = None) -> QuerySet[Note]:
    """Lists the notes that are pinned to a scope of the actor's, or to the given one.

    Each has the names of the scopes that it `loads_in`. A tag pins to the nearest project above, as in `is_home`.
    """
    path = ExpressionWrapper(OuterRef("path"), TextField())
    above = Project.objects.filter(StartsWith(path, Concat(F("path"), Value("/"))), space=OuterRef("space"))
    nearest = above.order_by(Length("path").desc())[:1]
    loose = access.readable(actor, Placement).filter(note=OuterRef("id"), rank_only=False)
    tagged, at_home = Q(tags__contains=[ALWAYS_LOAD]), Q(space=actor.user.personal_space_id)
    by_tag = tagged & (at_home | Exists(above))
    home = Coalesce(Subquery(nearest.values("name")), Value(_("Personal")))
    others = _scope_names(loose)
    with_home = Func(home, others, function="array_prepend", output_field=ArrayField(CharField()))
    notes: QuerySet[Any] = list_notes(actor).alias(home_id=Subquery(nearest.values("id")))
    notes = notes.annotate(loads_in=Case(When(by_tag, then=with_home), default=others))
    if scope is None:
        return notes.filter(by_tag | Exists(loose))
    found = readable_scope(actor, scope)
    is_home = Q(home_id=found.project_id) if found.project else at_home & Q(home_id__isnull=True)
    return notes.filter((tagged & is_home) | Exists(loose.filter(**found.columns)))


def list_set_summaries(actor: Actor) -> QuerySet[ContextSet]:
    """Each set has its `note_count` and the names of the scopes that it `loads_in`, as far as the actor may see."""
    sets = access.readable(actor, ContextSet).select_related("space").order_by("name", "id")
    return sets.annotate(
        note_count=Count("entries", filter=Q(entries__note__in=list_notes(actor).values("id"))),
        loads_in=_scope_names(access.readable(actor, Placement).filter(context_set=OuterRef("id"))),
    )


def _scope_names(placements: QuerySet[Placement]) -> ArraySubquery:
    name = Coalesce("project__name", Value(_("Personal")))
    return ArraySubquery(placements.values(scope_name=name).order_by("scope_name"))
