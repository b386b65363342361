from collections.abc import Iterable
from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow
from memory.identity.models import MemoryKind
from memory.memories.category_labels import label_of
from memory.memories.importance import importance


class Category(SpaceRow):
    name = models.CharField(_("name"), max_length=200)
    muted = models.BooleanField(_("muted"), default=False)

    class Meta:
        verbose_name = _("category")
        verbose_name_plural = _("categories")
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="category_name_once")]

    def __str__(self) -> str:
        return label_of(self.name)


class Memory(SpaceRow):
    Kind: TypeAlias = MemoryKind

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for review")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Rejected")
        SUPERSEDED = "superseded", _("Superseded")
        TRASHED = "trashed", _("In the trash")

    class Stage(models.TextChoices):
        ACTIVE = "active", _("Active")
        RECENT = "recent", _("Recent")
        ARCHIVED = "archived", _("Archived")
        DREAM = "dream", _("Being consolidated")
        COMPRESSED = "compressed", _("Compressed")
        PRUNED = "pruned", _("Pruned")

    class Severity(models.TextChoices):
        NORMAL = "normal", _("Normal")
        HIGH = "high", _("High")

    class Method(models.TextChoices):
        DIRECT = "direct", _("Written directly")
        BUILTIN = "builtin", _("Learned by the built-in method")
        LLM = "llm", _("Learned by the language model")
        DREAM = "dream", _("Distilled by Dream")

    class Unheard(models.TextChoices):
        NEW = "new"  # It may end the memories that it changes.
        OLD = "old"  # It was stored before there was a judge, and may only doubt them.

    class Unread(models.TextChoices):
        ALL = "all"
        FIELDS = "fields"  # The custom fields have changed since it was read.

    category = models.ForeignKey(Category, models.CASCADE, verbose_name=_("category"), related_name="memories")
    text = models.TextField(_("text"))
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FACT)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACCEPTED)
    stage = models.CharField(_("stage"), max_length=16, choices=Stage, default=Stage.ACTIVE)
    staged_at = models.DateTimeField(default=timezone.now)
    summary = models.TextField(default="")  # For sessions while recent, and for a tight recall while compressed.
    distilled_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="distilled_from")
    confidence = models.FloatField(_("confidence"), default=1)
    kept = models.BooleanField(_("kept"), default=False)
    version = models.PositiveIntegerField(default=1)
    at = models.DateTimeField(_("said"), default=timezone.now)
    speaker = models.CharField(_("speaker"), max_length=200, default="")
    own = models.BooleanField(default=True)  # False when it is about another speaker of an imported conversation.
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    # With neither a data source nor a project, a memory holds everywhere.
    data_source = models.CharField(_("data source"), max_length=200, default="")
    project = models.ForeignKey("memory.Project", models.SET_NULL, null=True, related_name="+")
    metadata = models.JSONField(default=dict)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="supersedes")
    ended_at = models.DateTimeField(null=True)
    times_said = models.PositiveIntegerField(default=1)
    times_recalled = models.PositiveIntegerField(default=0)
    recalled_at = models.DateTimeField(null=True)
    touched_at = models.DateTimeField(default=timezone.now)  # Last stored, said again or recalled.
    restated_at = models.DateTimeField(null=True)  # The latest time said, once it has been said again.
    severity = models.CharField(_("severity"), max_length=8, choices=Severity, default="")  # Of a lesson.
    method = models.CharField(_("origin"), max_length=16, choices=Method, default=Method.DIRECT)
    shared_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="shared_copies")
    # While it waits for review: the memory that accepting it will end.
    conflicts_with = models.ForeignKey("self", models.SET_NULL, null=True, related_name="challengers")
    # While it is in force: later words that may have ended it, and how likely that is.
    doubted_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="doubts")
    doubt = models.FloatField(db_default=0, default=0)
    # Blank once the judge has compared it with the memories around it.
    unheard = models.CharField(max_length=8, choices=Unheard, db_default="", default="")
    # Blank once it has been read for names, profile fields and an amount.
    unread = models.CharField(max_length=8, choices=Unread, db_default=Unread.ALL, default=Unread.ALL, blank=True)
    # Only an event has these. The day is in its author's time zone.
    happened_on = models.DateField(_("happened on"), null=True)
    amount = models.DecimalField(_("amount"), max_digits=20, decimal_places=4, null=True)
    unit = models.CharField(_("unit"), max_length=32, db_default="", default="")
    # Hashes of its wording and subjects, by which twins and corrections find it.
    lookup_keys = ArrayField(models.BigIntegerField(), default=list)
    keys_version = models.BigIntegerField(default=0, db_index=True)  # Of the rules that made its keys.

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        indexes = [
            GinIndex(fields=["lookup_keys"], fastupdate=False, name="memory_lookup"),
            models.Index(fields=["space"], condition=models.Q(status="pending"), name="memory_pending"),
            models.Index(fields=["space", "at"], condition=~models.Q(unheard=""), name="memory_unheard"),
            models.Index(fields=["space", "at"], condition=~models.Q(unread=""), name="memory_unread"),
            models.Index(fields=["space", "happened_on"], condition=models.Q(kind="event"), name="memory_events"),
            models.Index(
                fields=["space"],
                condition=models.Q(recalled_at__gt=models.F("staged_at")) & ~models.Q(stage="active"),
                name="memory_recalled_since_fading",
            ),
            models.Index(
                fields=["space"], condition=models.Q(status="accepted", stage="pruned"), name="memory_pruned_in_force"
            ),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def last_said_at(self) -> datetime:
        return self.restated_at or self.at

    @property
    def evidence(self) -> list["MemorySource"]:
        """A Dream result has no quotes of its own, so that erasing a source leaves none behind."""
        return [source for holder in self._as_said for source in holder.sources.all()]

    @property
    def about(self) -> list[UUID]:
        """The ids of the entities that it mentions."""
        return list(dict.fromkeys(each.entity_id for holder in self._as_said for each in holder.mentions.all()))

    @property
    def _as_said(self) -> Iterable["Memory"]:
        return self.distilled_from.all() if self.method == Memory.Method.DREAM else [self]

    @property
    def importance(self) -> float:
        idle = timezone.now() - self.touched_at
        return importance(self.kind, uses=self.times_said - 1 + self.times_recalled, idle=idle, kept=self.kept)


class MemorySource(Row):
    """A source is a memory's own copy of the words that it came from, and outlives the message."""

    space_path = "memory__space"

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="sources")
    message = models.ForeignKey("memory.Message", models.SET_NULL, null=True, related_name="memory_sources")
    quote = models.TextField()
    at = models.DateTimeField()
    speaker = models.CharField(max_length=200, default="")
    # The assistant's question, which a short answer needs. It is not a time that the memory was said.
    is_context = models.BooleanField(db_default=False, default=False)

    class Meta:
        ordering = ["at", "created_at"]


class MemoryChange(Row):
    """A change holds a memory as one version left it, and why it changed."""

    space_path = "memory__space"

    class Reason(models.TextChoices):
        WRITTEN = "write", _("Written")
        LEARNED = "learn", _("Learned")
        SHARED = "share", _("Shared")
        RESTATED = "restate", _("Said again")
        EDITED = "edit", _("Edited")
        ACCEPTED = "accept", _("Accepted")
        REJECTED = "reject", _("Rejected")
        TRASHED = "trash", _("Moved to the trash")
        RESTORED = "restore", _("Restored")
        KEPT = "keep", _("Kept")
        UNKEPT = "unkeep", _("No longer kept")
        SUPERSEDED = "supersede", _("Ended by a correction")
        REINSTATED = "reinstate", _("Its correction was withdrawn")
        DISPUTED = "dispute", _("Conflicts with another memory")
        DOUBTED = "doubt", _("Later words may have changed it")
        UPHELD = "uphold", _("Confirmed to still hold")
        UNDOUBTED = "undoubt", _("The doubt was withdrawn")
        SPLIT = "split", _("Kept from a memory that partly ended")
        WIDENED = "widen", _("Applies wherever the memory that it ended did")
        FORGOTTEN = "forget", _("The user asked to forget it")
        ROUND_FAILED = "withdraw", _("Its round was marked as an error")
        SOURCE_ERASED = "lose_source", _("One of its sources was erased")
        FADED = "fade", _("Aged from disuse")
        REVIVED = "revive", _("In use again")
        COMPRESSED = "compress", _("Compressed")
        PRUNED = "prune", _("Pruned")
        DISTILLED = "distil", _("Distilled by Dream")
        REBUILT = "rebuild", _("Distilled again, since a source changed")
        RELEASED = "release", _("No longer part of a Dream result")
        UNDONE = "undo_dream", _("Its Dream run was undone")

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="history")
    version = models.PositiveIntegerField()
    reason = models.CharField(max_length=16, choices=Reason)
    user = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")  # None: Daybook itself.
    cause = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")  # Such as its correction.
    text = models.TextField()
    kind = models.CharField(max_length=16, choices=Memory.Kind)
    status = models.CharField(max_length=16, choices=Memory.Status)
    stage = models.CharField(max_length=16, choices=Memory.Stage)
    kept = models.BooleanField()
    happened_on = models.DateField(null=True)
    amount = models.DecimalField(max_digits=20, decimal_places=4, null=True)
    unit = models.CharField(max_length=32, db_default="", default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "version"], name="memory_version_once")]


class SharingRule(SpaceRow):
    """The owner of a personal space has a project's decisions and lessons shared as they are learned."""

    project = models.ForeignKey("memory.Project", models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "project"], name="sharing_rule_once")]
