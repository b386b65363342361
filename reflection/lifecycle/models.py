from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import SpaceRow


class Thresholds(SpaceRow):
    """A space may set its own thresholds. Where one is null, the installation's default holds."""

    recent_after_days = models.PositiveIntegerField(null=True)
    archive_after_days = models.PositiveIntegerField(null=True)
    compress_after_days = models.PositiveIntegerField(null=True)
    compress_min_count = models.PositiveIntegerField(null=True)
    prune_after_days = models.PositiveIntegerField(null=True)
    memory_budget = models.PositiveIntegerField(null=True)
    protected_confidence = models.FloatField(null=True)
    dream_idle_minutes = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = _("thresholds")
        verbose_name_plural = _("thresholds")
        constraints = [models.UniqueConstraint(fields=["space"], name="thresholds_once")]


class StageCount(SpaceRow):
    """A stage count records how many accepted memories were at each stage on a day."""

    day = models.DateField()
    counts = models.JSONField()  # {stage: count}

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "day"], name="stage_count_once")]
