from django.db import models

from memory.core.base_models import SpaceRow


class Tombstone(SpaceRow):
    kind = models.CharField(max_length=32)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "kind", "digest"], name="tombstone_once")]
