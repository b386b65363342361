from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow
from memory.core.earlier_texts import EarlierTexts
from memory.language.dates.recurrence import LONGEST_RULE, parse
from reflection.signals.wording import in_words


@dataclass(frozen=True)
class Schedule:
    due: date | None = None  # The first day.
    until: date | None = None  # The last day, of a span or of a whole series.
    rule: str = ""  # An RRULE with no end.


class Signal(SpaceRow, EarlierTexts):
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
    due = models.DateField(_("due"), null=True)  # A day in the user's time zone. Of a series, the next occurrence.
    until = models.DateField(_("last day"), null=True)
    # Only a series has these. `finished` lists the occurrences to come that are done or off, in order.
    rule = models.CharField(max_length=LONGEST_RULE, db_default="", default="")
    starts = models.DateField(null=True)
    finished = ArrayField(models.DateField(), db_default=[], default=list, blank=True)
    unscheduled = models.BooleanField(db_default=False, default=False)  # It was stored before spans and repeats.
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
            models.Index(fields=["space"], condition=models.Q(unscheduled=True), name="signal_unscheduled"),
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
        """A series also has closing words for single occurrences."""
        closing = [source for source in self.sources.all() if source.closes]
        if self.rule and self.closed_as != Signal.Status.DONE:
            closing = [source for source in closing if self.closed_as and not source.due]
        return closing[-1] if closing else None

    @property
    def repeats(self) -> str | None:
        return str(replace(parse(self.rule), until=self.until)) if self.rule else None

    @property
    def repeats_in_words(self) -> str:
        return self.rule and in_words(self.rule)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.starts if self.rule else self.due, self.until, self.rule)

    @schedule.setter
    def schedule(self, new: Schedule) -> None:
        if (new.due, new.rule) != (self.schedule.due, self.rule):
            self.due, self.rule, self.starts, self.finished = new.due, new.rule, new.due if new.rule else None, []
        self.until = new.until

    def snooze_passes_due(self, day: date) -> bool:
        """Tells whether a snooze until that day hides it through the day that it is due."""
        return self.due is not None and day > self.due

    def occurrences(self, since: date) -> Iterator[date]:
        """Yields the days of a series from `since` on, finished ones too."""
        if self.rule and self.starts:
            yield from replace(parse(self.rule), until=self.until).occurrences(self.starts, since)


class SignalSource(Row):
    """A source is one time that a signal was said. It outlives the message."""

    space_path = "signal__space"

    signal = models.ForeignKey(Signal, models.CASCADE, related_name="sources")
    message = models.ForeignKey("memory.Message", models.SET_NULL, null=True, related_name="signal_sources")
    quote = models.TextField()
    # The schedule that these words gave. For closing words, the first and last of the occurrences that they finished.
    due = models.DateField(null=True)
    until = models.DateField(null=True)
    rule = models.CharField(max_length=LONGEST_RULE, db_default="", default="")
    at = models.DateTimeField()
    speaker = models.CharField(max_length=200, db_default="", default="")
    # The assistant's question, which a short answer needs. Erasing it takes its words out of the signal.
    is_context = models.BooleanField(db_default=False, default=False)
    closes = models.BooleanField(db_default=False, default=False)  # These words said that it was done or called off.

    class Meta:
        ordering = ["at", "created_at"]

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.due, self.until, self.rule)

    @schedule.setter
    def schedule(self, new: Schedule) -> None:
        self.due, self.until, self.rule = new.due, new.until, new.rule


class UnscheduledFact(Row):
    """Marks a fact that was stored before signals could repeat, until a job has looked for a repeat in it."""

    space_path = "memory__space"

    memory = models.OneToOneField("memory.Memory", models.CASCADE, related_name="+")
