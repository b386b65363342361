from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow
from memory.notes.front_matter import Document


class Text(models.Model):
    """A note and each of its revisions hold these fields. The title and the tags follow from the first three."""

    path = models.CharField(_("path"), max_length=500)
    front_matter = models.TextField(_("front matter"), default="")  # YAML as it was written, without its fences.
    body = models.TextField(_("body"))
    title = models.CharField(_("title"), max_length=200)
    tags = ArrayField(models.CharField(max_length=200), verbose_name=_("tags"), default=list)
    metadata = models.JSONField(default=dict)
    version = models.PositiveIntegerField(_("version"), default=1)
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")  # Of this version.

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    @property
    def document(self) -> Document:
        return Document(self.front_matter, self.body)


# Keys of a note's metadata that name what it was made from.
FROM_MEMORY, FROM_ROUND = "from_memory", "round"


class Note(SpaceRow, Text):
    tokens = models.PositiveIntegerField(_("tokens"), default=0)  # Of the body.
    links = ArrayField(models.TextField(), default=list)  # The keys that it links to; see `wiki`.
    link_names = ArrayField(models.TextField(), default=list)  # The keys that it answers to.
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)  # Also moves on trash and restore.
    trashed_at = models.DateTimeField(_("trashed"), null=True)

    class Meta:
        verbose_name = _("note")
        verbose_name_plural = _("notes")
        constraints = [
            models.UniqueConstraint(fields=["space", "path"], condition=Q(trashed_at=None), name="note_path_once")
        ]
        indexes = [
            GinIndex(fields=["tags"], name="note_tags"),
            GinIndex(fields=["links"], name="note_links"),
            GinIndex(fields=["link_names"], name="note_link_names"),
            models.Index(fields=["space", "-updated_at"], name="note_recent"),
        ]


class Revision(Row, Text):
    """Every version of a note has a revision, the current one included. Read them through `access.revision_filter`."""

    space_path = "note__space"

    note = models.ForeignKey(Note, models.CASCADE, related_name="revisions", db_index=False)
    # Where it was written. That stays so when the note moves, and says who may read it.
    space = models.ForeignKey("memory.Space", models.SET_NULL, null=True, related_name="+")
    # The personal space of whoever moved the note on from a shared one, who keeps the history that they took along.
    kept_in = models.ForeignKey("memory.Space", models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = _("revision")
        verbose_name_plural = _("revisions")
        constraints = [models.UniqueConstraint(fields=["note", "version"], name="revision_once")]
