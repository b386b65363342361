import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

# The job `schedule-signals` does the reading, since a migration can't depend on the date rules.
MARK = """
    UPDATE reflection_signal SET unscheduled = true WHERE closed_as = '';
    INSERT INTO reflection_unscheduledfact (id, created_at, memory_id)
    SELECT gen_random_uuid(), now(), memory.id
    FROM memory_memory memory JOIN memory_space space ON space.id = memory.space_id
    WHERE space.kind = 'personal' AND memory.own AND memory.kind = 'fact' AND memory.status = 'accepted'
      AND memory.stage <> 'pruned' AND memory.method <> 'dream';
    SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0020_events_and_custom_fields"), ("reflection", "0007_entities_and_fields")]

    operations = [
        migrations.AddField("signal", "until", models.DateField(null=True, verbose_name="last day")),
        migrations.AddField("signal", "rule", models.CharField(db_default="", default="", max_length=200)),
        migrations.AddField("signal", "starts", models.DateField(null=True)),
        migrations.AddField(
            "signal",
            "finished",
            django.contrib.postgres.fields.ArrayField(models.DateField(), blank=True, db_default=[], default=list),
        ),
        migrations.AddField("signal", "unscheduled", models.BooleanField(db_default=False, default=False)),
        migrations.AddIndex(
            "signal", models.Index(fields=["space"], condition=models.Q(unscheduled=True), name="signal_unscheduled")
        ),
        migrations.AddField("signalsource", "until", models.DateField(null=True)),
        migrations.AddField("signalsource", "rule", models.CharField(db_default="", default="", max_length=200)),
        migrations.CreateModel(
            name="UnscheduledFact",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                (
                    "memory",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="memory.memory"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.RunSQL(MARK, migrations.RunSQL.noop),
    ]
