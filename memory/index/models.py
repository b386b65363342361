from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from pgvector.django import HalfVectorField

from memory.core.base_models import SpaceRow
from memory.index.schema import LogsRemovals, TransactionId

SOURCES = ("message", "note", "memory", "episode")


class Passage(SpaceRow):
    """A passage is what search finds: a message, memory, note or episode, or a piece of one. See also `entries`."""

    id = models.BigAutoField(primary_key=True)  # type: ignore[assignment]
    space = models.ForeignKey("memory.Space", models.CASCADE, related_name="+", db_index=False)
    message = models.ForeignKey("memory.Message", models.CASCADE, null=True, related_name="passages", db_index=False)
    note = models.ForeignKey("memory.Note", models.CASCADE, null=True, related_name="passages", db_index=False)
    memory = models.ForeignKey("memory.Memory", models.CASCADE, null=True, related_name="passages", db_index=False)
    episode = models.ForeignKey("memory.Episode", models.CASCADE, null=True, related_name="passages", db_index=False)
    written = models.BigIntegerField(db_default=TransactionId())
    thread = models.BigIntegerField()  # Part of the id of its conversation, note or memory.
    position = models.BigIntegerField()
    start = models.PositiveIntegerField()  # Where its text begins in the source's.
    at = models.DateTimeField()
    traits = models.IntegerField()
    length = models.IntegerField()
    first_day = models.IntegerField()
    last_day = models.IntegerField()
    embedded_by = models.TextField(default="")
    terms = models.BinaryField()
    label = models.TextField()  # Its speaker, or its note's title and heading.
    text = models.TextField()
    embedding = HalfVectorField(null=True)
    word_bits = models.BinaryField(default=b"")
    outdated = models.BooleanField(db_default=False)  # A migration sets it, and the job `reindex` replaces the row.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(message__isnull=False, note=None, memory=None, episode=None)
                | Q(message=None, note__isnull=False, memory=None, episode=None)
                | Q(message=None, note=None, memory__isnull=False, episode=None)
                | Q(message=None, note=None, memory=None, episode__isnull=False),
                name="passage_has_one_source",
            ),
            *(
                models.UniqueConstraint(
                    fields=[source, "start"], condition=Q(**{f"{source}__isnull": False}), name=f"passage_of_{source}"
                )
                for source in SOURCES
            ),
            LogsRemovals(name="log_passage_removals"),
        ]
        indexes = [
            models.Index(fields=["space", "written"], name="passage_changes"),
            models.Index(fields=["embedded_by", "space"], name="passage_embedder"),
            models.Index(fields=["space"], condition=Q(outdated=True), name="passage_outdated"),
        ]


class Removal(models.Model):
    """A row lists the passages that one statement deleted from a space. It is kept a day, and may outlive the space."""

    id = models.BigAutoField(primary_key=True)
    space_id = models.UUIDField()
    passage_ids = ArrayField(models.BigIntegerField())
    written = models.BigIntegerField(db_default=TransactionId())
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["space_id", "written"], name="removal_changes")]
