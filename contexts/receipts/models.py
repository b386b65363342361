from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import SpaceRow


class Receipt(SpaceRow):
    """A receipt lists what one call handed over. It is in the caller's personal space. Its only text is the query."""

    class Call(models.TextChoices):
        SESSION = "session", _("Session start")
        RECALL = "recall", _("Recall")
        CONTEXT = "context", _("Turn context")

    space = models.ForeignKey("memory.Space", models.CASCADE, related_name="+", db_index=False)
    call = models.CharField(_("call"), max_length=16, choices=Call)
    query = models.TextField(_("query"), default="")
    data_source = models.CharField(_("data source"), max_length=200, default="")
    # These have no constraints, since a call must not fail because its key or project went while it ran.
    key = models.ForeignKey("memory.AgentKey", models.SET_NULL, null=True, related_name="+", db_constraint=False)
    project = models.ForeignKey("memory.Project", models.SET_NULL, null=True, related_name="+", db_constraint=False)
    tokens = models.PositiveIntegerField(_("tokens"))
    items = models.JSONField(default=list)  # [{id, kind, version}], in the order chosen.

    class Meta:
        verbose_name = _("receipt")
        verbose_name_plural = _("receipts")
        indexes = [models.Index(fields=["space", "created_at"], name="receipt_by_time")]
