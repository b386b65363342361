"""A transcript's 202403020914 was read as milliseconds, which is a time in 1976. Its digits can be read back."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import migrations

from memory.index.schema import TransactionId

EPOCH, MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
MISREAD = (EPOCH + 1990_01_01_0000 * MILLISECOND, EPOCH + 2099_12_31_2359 * MILLISECOND)
COLUMNS = {
    "memory.Message": ("space", ["at"]),
    "memory.Round": ("space", ["at"]),
    "memory.Passage": ("space", ["at"]),
    "memory.Memory": ("space", ["at", "restated_at", "ended_at"]),
    "memory.MemorySource": ("memory__space", ["at"]),
}


def read_back(at, zone):
    with suppress(ValueError):
        return datetime.strptime(str(round((at - EPOCH) / MILLISECOND)), "%Y%m%d%H%M").replace(tzinfo=zone)
    return None


def correct_times(apps, schema_editor):
    Import, Message = apps.get_model("memory", "Import"), apps.get_model("memory", "Message")
    for upload in Import.objects.filter(format="transcript"):
        # An import's rows bear its time.
        brought = Message.objects.filter(space=upload.space_id, created_at=upload.created_at, at__range=MISREAD)
        times = {at: read_back(at, ZoneInfo(upload.timezone)) for at in brought.values_list("at", flat=True).distinct()}
        for label, (space_path, columns) in COLUMNS.items() if times else ():
            for column in columns:
                rows = apps.get_model(label).objects.filter(**{space_path: upload.space_id})
                _correct(rows.filter(**{f"{column}__range": MISREAD}), column, times)


def _correct(rows, column, times):
    # Search keeps copies of passages, and follows this column.
    extra = {"written": TransactionId()} if rows.model.__name__ == "Passage" else {}
    for row_id, at in list(rows.values_list("id", column)):
        if times.get(at):
            rows.filter(id=row_id).update(**{column: times[at]}, **extra)


class Migration(migrations.Migration):
    dependencies = [("memory", "0013_faded_memories_stay")]

    operations = [migrations.RunPython(correct_times, migrations.RunPython.noop)]
