from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


class JobRun(Row):
    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    job = models.CharField(_("job"), max_length=32)
    unit = models.CharField(max_length=100)
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.RUNNING)
    attempt = models.PositiveIntegerField(_("attempt"), default=1)
    retry = models.BooleanField(default=True)  # Until this run succeeds, or a later one takes over.
    counts = models.JSONField(default=dict)
    error = models.CharField(_("error"), max_length=500, default="")
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("job run")
        verbose_name_plural = _("job runs")
        indexes = [
            models.Index(fields=["job", "unit", "-created_at"], name="jobrun_latest"),
            models.Index(fields=["-created_at"], name="jobrun_newest"),
            models.Index(fields=["job"], condition=models.Q(retry=True), name="jobrun_to_retry"),
        ]
