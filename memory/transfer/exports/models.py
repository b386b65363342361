from django.db import models

from memory.core.base_models import Row


class Alias(Row):
    """What became of one row of an export. A reference in the file leads only through these, so never out of the space.

    They are kept until an import of an export reaches its end, so that the next can finish what a stopped one began.
    """

    upload = models.ForeignKey("memory.Import", models.CASCADE, related_name="aliases", db_index=False)
    table = models.CharField(max_length=64)
    exported_id = models.UUIDField()
    row_id = models.UUIDField(null=True, db_index=True)  # None when it was left out.
    added = models.BooleanField(default=False)
    links = models.JSONField(default=dict)  # {field: exported id}, for rows that come later in the file.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "table", "exported_id"], name="alias_once")]
