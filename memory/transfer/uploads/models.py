from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow


class Import(SpaceRow):
    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    user = models.ForeignKey("memory.User", models.SET_NULL, null=True, verbose_name=_("imported by"), related_name="+")
    key = models.ForeignKey("memory.AgentKey", models.SET_NULL, null=True, related_name="+")
    timezone = models.CharField(max_length=64)  # It applies to times that name no zone.
    me = models.CharField(max_length=200, default="")
    name = models.CharField(_("file"), max_length=200)
    size = models.PositiveBigIntegerField(_("size"))
    format = models.CharField(_("format"), max_length=32)
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.QUEUED)
    finished_at = models.DateTimeField(_("finished"), null=True)

    # These say where to resume. They change in the transaction that writes what was read.
    unread_parts = ArrayField(models.PositiveIntegerField(), default=list)  # Indexes among the upload's files.
    offset = models.PositiveBigIntegerField(default=0)
    record_number = models.PositiveBigIntegerField(default=0)
    item_number = models.PositiveIntegerField(default=0)
    bytes_total = models.PositiveBigIntegerField(default=0)
    bytes_read = models.PositiveBigIntegerField(default=0)
    speakers = ArrayField(models.CharField(max_length=200), default=list)  # Enough speakers to settle who `me` is.
    passages_total = models.PositiveBigIntegerField(default=0)  # Still to embed when the reading ended.
    passages_left = models.PositiveBigIntegerField(default=0)

    conversations = models.PositiveIntegerField(_("conversations"), default=0)
    messages = models.PositiveIntegerField(_("messages"), default=0)
    notes = models.PositiveIntegerField(_("notes"), default=0)
    others = models.PositiveIntegerField(_("other rows"), default=0)
    known = models.PositiveIntegerField(_("already here"), default=0)
    errors = models.JSONField(default=list)  # The first few, each with its `place` and `message`.
    error_count = models.PositiveIntegerField(_("errors"), default=0)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        indexes = [models.Index(fields=["space"], condition=models.Q(finished_at=None), name="import_unfinished")]

    def __str__(self) -> str:
        return self.name

    @property
    def stage(self) -> str | None:
        if self.finished_at:
            return None
        return "reading" if self.unread_parts else "indexing"

    @property
    def progress(self) -> float:
        """Returns how much of the present stage is done, from 0 to 1."""
        if self.finished_at:
            return 1
        if self.unread_parts:
            return self.bytes_read / max(self.bytes_total, 1)
        return max(0, 1 - self.passages_left / max(self.passages_total, 1))


class UploadChunk(Row):
    """A chunk holds a piece of the file until it has been read. In the database, any machine's worker can reach it."""

    upload = models.ForeignKey(Import, models.CASCADE, related_name="chunks", db_index=False)
    index = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "index"], name="upload_chunk_once")]


class Repeat(Row):
    """A repeat counts a running import's equal messages that have no id, to tell a second "ok" from the first."""

    upload = models.ForeignKey(Import, models.CASCADE, related_name="repeats", db_index=False)
    digest = models.CharField(max_length=64)
    count = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "digest"], name="repeat_once")]


class Alias(Row):
    """An alias records what became of one exported row. The file's references go through these, so stay in the space.

    They are kept until an import of an export reaches its end, so that the next can finish what a stopped one began.
    """

    upload = models.ForeignKey(Import, models.CASCADE, related_name="aliases", db_index=False)
    table = models.CharField(max_length=64)
    exported_id = models.UUIDField()
    row_id = models.UUIDField(null=True, db_index=True)  # None when the row was left out.
    added = models.BooleanField(default=False)
    links = models.JSONField(default=dict)  # {field: exported id}, for rows that come later in the file.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "table", "exported_id"], name="alias_once")]
