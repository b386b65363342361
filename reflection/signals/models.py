from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow


class Signal(SpaceRow):
    class Kind(models.TextChoices):
        DEADLINE = "deadline", _("Deadline")
        FOLLOWUP = "followup", _("Follow-up")
        REMINDER = "reminder", _("Reminder")
        RISK = "risk", _("Risk")
        OPPORTUNITY = "opportunity", _("Opportunity")

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        SNOOZED = "snoozed", _("Snoozed")
        DONE = "done", _("Done")
        CANCELLED = "cancelled", _("Cancelled")
        DISMISSED = "dismissed", _("Dismissed")
        TRASHED = "trashed", _("In the trash")

    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    text = models.TextField(_("text"))
    due = models.DateField(_("due"), null=True)  # A day in the user's time zone.
    at = models.DateTimeField(_("said"), default=timezone.now)  # When it was last said.
    # Blank while it is live. A snooze ends by itself, so it is a time and not a state.
    closed_as = models.CharField(max_length=16, choices=Status, default="")
    snoozed_until = models.DateTimeField(null=True)
    # Where it was said. With neither, it holds everywhere. `UNKNOWN_SOURCE`: somewhere, of which no trace is left.
    data_source = models.CharField(_("data source"), max_length=200, default="")
    project = models.ForeignKey("memory.Project", models.SET_NULL, null=True, related_name="+")
    version = models.PositiveIntegerField(default=1)
    unread = models.BooleanField(db_default=True, default=True)  # Until its text has been read for names.
    # Hashes of what it is about, to find it when said again.
    topic = ArrayField(models.BigIntegerField(), default=list)
    topic_version = models.BigIntegerField(default=0)  # The version of the rules that made its topic.

    class Meta:
        verbose_name = _("signal")
        verbose_name_plural = _("signals")
        indexes = [
            GinIndex(fields=["topic"], fastupdate=False, name="signal_topic"),
            models.Index(fields=["space"], condition=models.Q(unread=True), name="signal_unread"),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def status(self) -> str:
        if self.closed_as:
            return self.closed_as
        is_snoozed = self.snoozed_until and self.snoozed_until > timezone.now()
        return Signal.Status.SNOOZED if is_snoozed else Signal.Status.OPEN

    @property
    def mentions(self) -> list["SignalSource"]:
        return [source for source in self.sources.all() if not (source.closes or source.is_context)]

    @property
    def closed_by(self) -> "SignalSource | None":
        return next((source for source in self.sources.all() if source.closes), None)


class SignalSource(Row):
    """A source is one time that a signal was said. It outlives the message."""

    space_path = "signal__space"

    signal = models.ForeignKey(Signal, models.CASCADE, related_name="sources")
    message = models.ForeignKey("memory.Message", models.SET_NULL, null=True, related_name="signal_sources")
    quote = models.TextField()
    due = models.DateField(null=True)
    at = models.DateTimeField()
    speaker = models.CharField(max_length=200, db_default="", default="")
    # The assistant's question, which a short answer needs. Erasing it takes its words out of the signal.
    is_context = models.BooleanField(db_default=False, default=False)
    closes = models.BooleanField(db_default=False, default=False)  # These words said that it was done or called off.

    class Meta:
        ordering = ["at", "created_at"]
