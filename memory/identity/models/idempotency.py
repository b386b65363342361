from django.db import models

from memory.core.base_models import Row


class StoredReply(Row):
    user = models.ForeignKey("memory.User", models.CASCADE, related_name="+", db_index=False)
    key_digest = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    reply = models.TextField(null=True)  # noqa: DJ001  # JSON, or None once an erasure has blanked it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key_digest"], name="reply_once_per_key")]
        indexes = [models.Index(fields=["created_at"], name="reply_age")]
