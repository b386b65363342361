"""These models record what each side held when a folder was last synced, which tells who changed what.

It is kept here and not in the folder, so a sync adds no file of its own, and a copy of the folder starts afresh.
"""

from django.db import models

from memory.core.base_models import Row, SpaceRow


class Vault(SpaceRow):
    folder = models.TextField()  # An absolute path on the machine that syncs.
    project_marks = models.JSONField(default=dict)  # {project id: [folder, name]}
    category_files = models.JSONField(default=dict)  # {category id: [path, muted]}

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "folder"], name="vault_once")]


class SyncedNote(Row):
    space_path = "vault__space"

    vault = models.ForeignKey(Vault, models.CASCADE, related_name="notes", db_index=False)
    note = models.ForeignKey("memory.Note", models.CASCADE, related_name="+")
    version = models.PositiveIntegerField()
    path = models.CharField(max_length=500)
    digest = models.CharField(max_length=64)  # The digest of the file's bytes.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vault", "note"], name="synced_note_once")]


class SyncedMemory(Row):
    space_path = "vault__space"

    vault = models.ForeignKey(Vault, models.CASCADE, related_name="memories", db_index=False)
    memory = models.ForeignKey("memory.Memory", models.CASCADE, related_name="+")
    category = models.ForeignKey("memory.Category", models.CASCADE, related_name="+")  # Its file lists the memory.
    text = models.CharField(max_length=64)  # The key of its item.
    details = models.CharField(max_length=64)  # The digest of the details that it had.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vault", "memory"], name="synced_memory_once")]
