from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.rows import Row, SpaceRow


class Note(SpaceRow):
    path = models.CharField(_("path"), max_length=500)
    title = models.CharField(_("title"), max_length=200)
    body = models.TextField(_("body"))
    front_matter = models.TextField(default="")
    tags = ArrayField(models.CharField(max_length=200), default=list)
    metadata = models.JSONField(default=dict)
    version = models.PositiveIntegerField(_("version"), default=1)
    tokens = models.PositiveIntegerField(_("tokens"), default=0)
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)
    trashed_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("note")
        verbose_name_plural = _("notes")
        constraints = [
            models.UniqueConstraint(fields=["space", "path"], condition=Q(trashed_at=None), name="note_path_once")
        ]
        indexes = [GinIndex(fields=["tags"], name="note_tags")]

    def __str__(self) -> str:
        return self.title


class Revision(Row):
    space_path = "note__space"

    note = models.ForeignKey(Note, models.CASCADE, related_name="revisions")
    version = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    body = models.TextField()
    front_matter = models.TextField(default="")
    tags = ArrayField(models.CharField(max_length=200), default=list)
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "version"], name="revision_once")]
