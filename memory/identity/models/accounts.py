from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


class Invitation(Row):
    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+")
    inviter = models.ForeignKey("memory.User", models.CASCADE, related_name="+")
    invitee = models.CharField(_("for"), max_length=200)
    is_tenant_admin = models.BooleanField(_("tenant admin"), default=False)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")


class Identity(Row):
    """An identity says who a user is to an OpenID Connect provider."""

    user = models.OneToOneField("memory.User", models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once")]
