from django.db import migrations

from reflection.signals.scoping import place


def place_signals(apps, schema_editor):
    place(apps.get_model("reflection", "Signal").objects.all(), apps.get_model("memory", "MemorySource").objects.all())


class Migration(migrations.Migration):
    dependencies = [("reflection", "0002_signal_scope")]

    operations = [migrations.RunPython(place_signals, migrations.RunPython.noop)]
