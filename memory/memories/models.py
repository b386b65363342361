from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.rows import Row, SpaceRow


class Category(SpaceRow):
    name = models.CharField(_("name"), max_length=200)
    muted = models.BooleanField(_("muted"), default=False)

    class Meta:
        verbose_name = _("category")
        verbose_name_plural = _("categories")
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="category_name_once")]

    def __str__(self) -> str:
        return self.name


class Memory(SpaceRow):
    class Kind(models.TextChoices):
        MILESTONE = "milestone", _("Milestone")
        DECISION = "decision", _("Decision")
        COMMITMENT = "commitment", _("Commitment")
        LESSON = "lesson", _("Lesson")
        PREFERENCE = "preference", _("Preference")
        FACT = "fact", _("Fact")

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

    category = models.ForeignKey(Category, models.CASCADE, verbose_name=_("category"), related_name="memories")
    text = models.TextField(_("text"))
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FACT)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACCEPTED)
    stage = models.CharField(_("stage"), max_length=16, choices=Stage, default=Stage.ACTIVE)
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

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")

    def __str__(self) -> str:
        return self.text


class MemorySource(Row):
    """A memory's own copy of the words it came from, which outlives the message."""

    space_path = "memory__space"

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="sources")
    message = models.ForeignKey("memory.Message", models.SET_NULL, null=True, related_name="memory_sources")
    quote = models.TextField()
    at = models.DateTimeField()
    speaker = models.CharField(max_length=200, default="")
