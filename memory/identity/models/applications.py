from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row
from memory.identity.models.spaces import Policy


class Application(Row, Policy):
    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="applications")
    name = models.CharField(_("name"), max_length=200)
    spaces = models.ManyToManyField("memory.Space", related_name="listed_by")
    cut_off_from = models.ManyToManyField("memory.Space", related_name="closed_to")  # Until an owner lets it back in.
    inspectors = models.ManyToManyField("memory.User", related_name="inspects")
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    allow_anonymous = models.BooleanField(_("allow anonymous use"), default=False)
    idle_expiry_days = models.PositiveIntegerField(_("days until an idle user is erased"), null=True)

    class Meta:
        verbose_name = _("application")
        verbose_name_plural = _("applications")

    def __str__(self) -> str:
        return self.name
