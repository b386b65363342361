from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow


class ContextSet(SpaceRow):
    """A context set is a named, ordered list of notes from any spaces."""

    name = models.CharField(_("name"), max_length=200)

    class Meta:
        verbose_name = _("context set")
        verbose_name_plural = _("context sets")

    def __str__(self) -> str:
        return self.name


class SetEntry(Row):
    space_path = "context_set__space"

    context_set = models.ForeignKey(ContextSet, models.CASCADE, related_name="entries", db_index=False)
    note = models.ForeignKey("memory.Note", models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["context_set", "note"], name="set_entry_once")]


class ScopeRow(SpaceRow):
    """A scope's row belongs to a project or, with none, to the personal scope of the user whose space this is."""

    project = models.ForeignKey("memory.Project", models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True


class Placement(ScopeRow):
    """A placement is a loose pin, an attached set, or the rank of a tag pin."""

    note = models.ForeignKey("memory.Note", models.CASCADE, null=True, related_name="+")
    context_set = models.ForeignKey(ContextSet, models.CASCADE, null=True, related_name="placements")
    # The note's own tag pins it, and this row counts only while it does.
    rank_only = models.BooleanField(default=False)
    rank = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = _("pin")
        verbose_name_plural = _("pins")
        constraints = [
            models.CheckConstraint(
                condition=Q(note__isnull=False, context_set=None)
                | Q(note=None, context_set__isnull=False, rank_only=False),
                name="placement_has_one_target",
            ),
            models.UniqueConstraint(
                fields=["space", "project", "note", "context_set"], nulls_distinct=False, name="placement_once"
            ),
        ]


class Budget(ScopeRow):
    """A budget limits what a scope loads. A null limit follows the installation's default."""

    tokens = models.PositiveIntegerField(null=True)
    items = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "project"], nulls_distinct=False, name="budget_once")]
