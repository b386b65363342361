from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


class ModelUsage(Row):
    """A row counts a tenant's requests to one model for one purpose, on one day in UTC. It holds no content."""

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, verbose_name=_("tenant"), related_name="+")
    day = models.DateField(_("day"))
    purpose = models.CharField(_("purpose"), max_length=32)
    model = models.TextField(_("model"))
    requests = models.PositiveIntegerField(_("requests"), default=0)  # Every attempt, failed or not.
    failures = models.PositiveIntegerField(_("failures"), default=0)
    input_tokens = models.PositiveBigIntegerField(_("tokens in"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("tokens out"), default=0)
    last_error = models.TextField(_("last error"), default="")

    class Meta:
        verbose_name = _("language model usage")
        verbose_name_plural = _("language model usage")
        constraints = [models.UniqueConstraint(fields=["tenant", "day", "purpose", "model"], name="model_usage_once")]
