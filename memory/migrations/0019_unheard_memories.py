"""The judge also compares the memories that are stored already. It only doubts among them, and ends none."""

from django.db import migrations


def mark_unheard(apps, schema_editor):
    live = apps.get_model("memory", "Memory").objects.filter(status__in=["accepted", "pending"])
    live.exclude(method="dream").exclude(stage="pruned").update(unheard="old")


class Migration(migrations.Migration):
    dependencies = [("memory", "0018_doubts")]

    operations = [migrations.RunPython(mark_unheard, migrations.RunPython.noop)]
