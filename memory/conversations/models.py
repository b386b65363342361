import re
from datetime import datetime, timedelta
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.conversations.rendering import preview
from memory.core.base_models import SpaceRow

UNKNOWN_SOURCE = "unknown"
# A session id escapes these with "~" rather than "%", so that it means the same in a URL, quoted or not.
_RESERVED = re.compile(r"[^A-Za-z0-9_.@+\-\x80-\U0010ffff]")


class Stream(SpaceRow):
    """A stream holds the rounds of one data source. Imported history has its own streams, and never joins a live one.

    Whoever adds or deletes rounds locks this row first; see `locks`.
    """

    data_source = models.CharField(_("data source"), max_length=200, default=UNKNOWN_SOURCE)
    imported = models.BooleanField(_("imported"), default=False)
    session_id = models.TextField(_("key"))  # It reads "user:source", but is never parsed back.

    class Meta:
        verbose_name = _("stream")
        verbose_name_plural = _("streams")
        constraints = [
            models.UniqueConstraint(fields=["space", "data_source", "imported"], name="stream_once"),
            models.UniqueConstraint(fields=["session_id"], name="stream_session_id_once"),
        ]

    def __str__(self) -> str:
        return self.data_source

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.session_id = self.session_id or self.make_session_id()
        super().save(*args, **kwargs)

    def make_session_id(self) -> str:
        """Only login names are unique across the installation, so any other owner adds a part of its space's id."""
        space = self.space
        owner = space.owner.name if space.is_personal else space.slug
        distinction = [] if space.is_personal and space.application_id is None else [space.id.hex[:12]]
        parts = [owner, self.data_source, *distinction, *(["imported"] if self.imported else [])]
        # Escaping keeps different parts from ever giving the same id.
        return ":".join(_RESERVED.sub(lambda found: f"~{ord(found[0]):02X}", part) for part in parts)


class Thread(SpaceRow):
    """A thread is one conversation of a stream."""

    stream = models.ForeignKey(Stream, models.CASCADE, related_name="threads")
    conversation = models.CharField(_("conversation"), max_length=200, default="")
    title = models.CharField(_("title"), max_length=200, default="")
    last_index = models.PositiveIntegerField(default=0)
    last_sequence = models.PositiveIntegerField(default=0)
    written_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        constraints = [models.UniqueConstraint(fields=["stream", "conversation"], name="thread_once")]

    def __str__(self) -> str:
        return self.title or self.conversation or str(_("Main conversation"))

    @property
    def label(self) -> str:
        """A conversation's id is seldom meant for people, so a listed one goes by its opening words."""
        opening = getattr(self, "opening", None) if self.conversation else None
        return self.title or preview(opening or "", 70) or str(self)


class Round(SpaceRow):
    class Outcome(models.TextChoices):
        SUCCESS = "success", _("Success")
        REFUSAL = "refusal", _("Refusal")
        ERROR = "error", _("Error")

    class SummaryMethod(models.TextChoices):
        BUILTIN = "builtin", _("Extract")
        LLM = "llm", _("Language model")

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="rounds")
    index = models.PositiveIntegerField()
    at = models.DateTimeField(_("time"))
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    project = models.ForeignKey("memory.Project", models.SET_NULL, null=True, related_name="+")
    outcome = models.CharField(_("outcome"), max_length=8, choices=Outcome, default=Outcome.SUCCESS)
    metadata = models.JSONField(default=dict)
    items = models.TextField(default="")  # Responses API items as they were sent, in JSON; see `items`.
    receipt_ids = ArrayField(models.UUIDField(), default=list)
    entities = ArrayField(models.CharField(max_length=200), default=list)
    summary = models.TextField(default="")
    summary_method = models.CharField(max_length=8, choices=SummaryMethod, default="")  # Blank until it is summarised.
    summary_due = models.BooleanField(default=False)  # It has left the verbatim window, and waits for the job.
    summary_failures = models.PositiveSmallIntegerField(default=0)  # Attempts whose reply was unusable.
    reflected_at = models.DateTimeField(null=True)
    # False while it is unreflected, or was reflected on before there were events.
    read_for_events = models.BooleanField(default=False, db_default=False)
    # The episode of its sitting. A round that has been read and has none was small talk, or its episode was deleted.
    episode = models.ForeignKey("memory.Episode", models.SET_NULL, null=True, related_name="rounds", db_index=False)
    read_for_episode = models.BooleanField(default=False, db_default=False)
    reflection_failures = models.PositiveSmallIntegerField(default=0, db_default=0)  # Since it was last reflected on.
    # Set when reflection fails or the round is restored. A change of it voids a reflection that is under way.
    reflect_after = models.DateTimeField(null=True)
    # The nights on which the cleanup left it because it could not be reflected on, and the last of them.
    nights_spared = models.PositiveSmallIntegerField(default=0, db_default=0)
    spared_at = models.DateTimeField(null=True)
    # It came in an export, with another expiry than this space would give it. Null then keeps it for good.
    expiry_is_fixed = models.BooleanField(default=False)
    fixed_expiry = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("round")
        verbose_name_plural = _("rounds")
        constraints = [models.UniqueConstraint(fields=["thread", "index"], name="round_index_once")]
        indexes = [
            models.Index(fields=["space"], condition=models.Q(reflected_at=None), name="round_unreflected"),
            models.Index(fields=["space"], condition=models.Q(read_for_events=False), name="round_unread_for_events"),
            models.Index(fields=["space"], condition=models.Q(read_for_episode=False), name="round_unread_for_episode"),
            models.Index(fields=["episode"], condition=models.Q(episode__isnull=False), name="round_of_episode"),
            models.Index(fields=["space"], condition=models.Q(summary_due=True), name="round_summary_due"),
            models.Index(fields=["thread", "index"], condition=models.Q(summary_method=""), name="round_unsummarised"),
            models.Index(fields=["space", "at"], name="round_by_age"),
        ]

    @property
    def reflection(self) -> str:
        if self.reflected_at:
            return "done"
        return "failing" if self.reflection_failures and self.outcome != self.Outcome.ERROR else "waiting"

    @property
    def expires_at(self) -> datetime | None:
        return self.fixed_expiry if self.expiry_is_fixed else self.usual_expiry

    @property
    def usual_expiry(self) -> datetime | None:
        days = self.space.policy.retention_days
        return None if days is None or self.thread.stream.imported else self.at + timedelta(days=days)


class Message(SpaceRow):
    class Role(models.TextChoices):
        USER = "user", _("User")
        ASSISTANT = "assistant", _("Assistant")
        SYSTEM = "system", _("System")
        TOOL = "tool", _("Tool")

    thread = models.ForeignKey(Thread, models.CASCADE, related_name="messages")
    round = models.ForeignKey(Round, models.CASCADE, related_name="messages")
    sequence = models.PositiveIntegerField()  # Its place in the thread, from 1.
    role = models.CharField(_("role"), max_length=10, choices=Role)
    speaker = models.CharField(_("speaker"), max_length=200, default="")
    own = models.BooleanField(default=True)  # False when an import names a speaker other than the importer.
    content = models.TextField(_("content"))
    tool_calls = models.JSONField(default=list)  # [{id, name, arguments}]
    tool_call_id = models.CharField(max_length=200, default="")  # The call that a tool's message answers.
    at = models.DateTimeField(_("time"))
    source_id = models.CharField(max_length=200, default="")  # The caller's own id for it.
    metadata = models.JSONField(default=dict)
    fingerprint = models.CharField(max_length=64, default="")  # Equal for a repeat; blank when a repeat can't be told.

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(fields=["thread", "sequence"], name="message_sequence_once"),
            models.UniqueConstraint(
                fields=["thread", "fingerprint"], condition=~models.Q(fingerprint=""), name="message_once"
            ),
        ]
