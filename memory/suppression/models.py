from django.db import models

from memory.core.base_models import Row, SpaceRow


class Tombstone(SpaceRow):
    kind = models.CharField(max_length=32)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "kind", "digest"], name="tombstone_once")]


class Erasure(Row):
    """One entry of the log that a restore replays. It holds ids and numbers only, and outlives what it names."""

    class Kind(models.TextChoices):
        MEMORY = "memory"
        QUOTE = "quote"
        ITEMS = "items"
        MESSAGE = "message"
        ROUND = "round"
        STREAM = "stream"
        NOTE = "note"
        SPACE = "space"
        USER = "user"
        APPLICATION = "application"

    kind = models.CharField(max_length=16, choices=Kind)
    target_id = models.UUIDField(db_index=True)
    details = models.JSONField(default=dict)
