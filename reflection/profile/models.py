from functools import cached_property
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import SpaceRow
from memory.core.earlier_texts import EarlierTexts
from memory.memories import doubts

INFERRED = Q(edited=False, removed=False) & ~Q(trait="")


class ProfileLine(SpaceRow, EarlierTexts):
    """A line comes from a memory, from an inferred trait, or from the user's own hand."""

    class Section(models.TextChoices):
        EXPLICIT = "explicit", _("About you")
        PREFERENCES = "preferences", _("Preferences")
        IMPLICIT = "implicit", _("Your manner")

    section = models.CharField(max_length=16, choices=Section)
    text = models.TextField()
    # Even an edited line goes when its memory is erased, since it may still hold the erased words.
    memory = models.OneToOneField("memory.Memory", models.CASCADE, null=True, related_name="profile_line")
    trait = models.CharField(max_length=32, default="")
    edited = models.BooleanField(default=False)
    removed = models.BooleanField(default=False)  # The row stays, so that the line isn't made again.
    version = models.PositiveIntegerField(default=1)

    class Meta:
        verbose_name = _("profile line")
        verbose_name_plural = _("profile lines")
        constraints = [models.UniqueConstraint(fields=["space", "trait"], condition=~Q(trait=""), name="trait_once")]

    @property
    def inferred(self) -> bool:
        return bool(self.trait) and not self.edited

    @property
    def memory_ids(self) -> list[UUID]:
        return [self.memory_id] if self.memory_id else []

    @cached_property
    def doubt(self) -> doubts.Doubt | None:
        return doubts.doubt_of(self.memory) if self.memory else None


class FieldValue(SpaceRow):
    """What one memory says of a profile field. The field's value is that of the latest memory in force."""

    name = models.CharField(max_length=64)
    value = models.CharField(max_length=200)  # The memory's own words.
    memory = models.ForeignKey("memory.Memory", models.CASCADE, related_name="field_values")
    removed = models.BooleanField(default=False)  # The row stays, so that the value isn't read again.

    class Meta:
        verbose_name = _("profile field")
        verbose_name_plural = _("profile fields")
        constraints = [models.UniqueConstraint(fields=["memory", "name"], name="field_value_once")]


class ProfileProgress(SpaceRow):
    conversations = models.PositiveIntegerField(default=0)  # Reflected on since traits were last inferred.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space"], name="profile_progress_once")]
