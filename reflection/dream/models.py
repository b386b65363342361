from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow
from memory.memories.models import Memory


class Dream(SpaceRow):
    """A Dream is one run over one space. Its changes are its log."""

    class Trigger(models.TextChoices):
        SCHEDULE = "schedule", _("While idle")
        MANUAL = "manual", _("By hand")
        TIDY = "tidy", _("Tidy")

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    user = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    trigger = models.CharField(max_length=16, choices=Trigger)
    dry_run = models.BooleanField(default=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    error = models.TextField(default="")
    finished_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("Dream run")
        verbose_name_plural = _("Dream runs")
        indexes = [models.Index(fields=["space"], condition=models.Q(finished_at=None), name="dream_unfinished")]


class DreamChange(Row):
    """A change records what a run did, would do or refused to do with some memories."""

    space_path = "dream__space"

    class Action(models.TextChoices):
        MERGE = "merge", _("Merge")
        COMPRESS = "compress", _("Compress")

    class Outcome(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        APPLIED = "applied", _("Applied")
        PROPOSED = "proposed", _("Proposed")
        REFUSED = "refused", _("Refused")
        SKIPPED = "skipped", _("Skipped")
        UNDONE = "undone", _("Undone")

    class Fault(models.TextChoices):
        LANGUAGE = "language", _("The result was in another language.")
        NAMES = "names", _("A name was lost or added.")
        NUMBERS = "numbers", _("A number was lost, added or moved.")
        DATES = "dates", _("A date was lost or added.")
        NEGATIONS = "negations", _("A negation was lost, added or moved.")
        CONTENT = "content", _("The result doesn't say what its sources say.")
        CONFLICT = "conflict", _("The sources conflict.")
        REPLY = "reply", _("The language model gave no usable answer.")
        CHANGED = "changed", _("A source was changed, used or erased meanwhile.")

    dream = models.ForeignKey(Dream, models.CASCADE, related_name="log")
    position = models.PositiveIntegerField()
    action = models.CharField(max_length=16, choices=Action)
    outcome = models.CharField(max_length=16, choices=Outcome, default=Outcome.WAITING)
    fault = models.CharField(max_length=16, choices=Fault, default="")
    method = models.CharField(max_length=16, default="")  # "builtin" or "llm".
    text = models.TextField(default="")  # What was written. Blanked when a source or the result is erased.
    result = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["dream", "position"], name="dream_position_once")]
        indexes = [
            models.Index(
                fields=["dream", "position"], condition=models.Q(outcome="waiting"), name="dream_change_waiting"
            )
        ]


class DreamSource(Row):
    """A source records a memory as a run found it. Its text is in its own history, so the log holds no copy."""

    space_path = "change__dream__space"

    change = models.ForeignKey(DreamChange, models.CASCADE, related_name="sources")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
    stage = models.CharField(max_length=16, choices=Memory.Stage)
    staged_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "memory"], name="dream_source_once")]
