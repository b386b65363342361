from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


class AuditEvent(Row):
    """An event holds ids, counts and fixed words only, never content, so that it can outlive what it describes."""

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    key_id = models.UUIDField(null=True)
    action = models.CharField(_("action"), max_length=64)
    target_type = models.CharField(max_length=64)
    target_id = models.UUIDField()
    space_id = models.UUIDField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit events")
        indexes = [models.Index(fields=["tenant", "-created_at"], name="audit_newest")]


class ErasedSpace(Row):
    """This row keeps the id of a shared space that is gone, and says who may still see the space's events."""

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+")
    owners = models.ManyToManyField("memory.User", related_name="+")
