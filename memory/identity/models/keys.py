from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


class AgentKey(Row):
    class Scope(models.TextChoices):
        READ = "read", _("Read")
        WRITE = "write", _("Read and write")
        DELEGATE = "delegate", _("Act for an application's users")

    user = models.ForeignKey("memory.User", models.CASCADE, null=True, related_name="keys")
    application = models.ForeignKey("memory.Application", models.CASCADE, null=True, related_name="keys")
    name = models.CharField(_("name"), max_length=200)
    scope = models.CharField(_("scope"), max_length=8, choices=Scope)
    # None reaches all of the user's spaces. Not a relation: deleting the last listed space must not widen the key.
    space_ids = ArrayField(models.UUIDField(), null=True)
    prefix = models.CharField(_("starts with"), max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    oauth_client_id = models.CharField(max_length=255, default="")  # Set when the key stands for an OAuth consent.
    expires_at = models.DateTimeField(_("expires"), null=True)
    last_used_at = models.DateTimeField(_("last used"), null=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True)

    class Meta:
        verbose_name = _("agent key")
        verbose_name_plural = _("agent keys")
        constraints = [
            models.CheckConstraint(
                condition=Q(scope="delegate", user=None, application__isnull=False)
                | Q(scope__in=["read", "write"], user__isnull=False, application=None),
                name="key_has_one_holder",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or self.expires_at > timezone.now())
