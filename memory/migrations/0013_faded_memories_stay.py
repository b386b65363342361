from django.db import migrations, models

# A compressed memory's passage held only its key summary, though its terms were those of the whole text. One that is
# too long for a single passage is marked as pruned instead, so that the job "revive" indexes it again.
UNABRIDGE = """
    UPDATE memory_passage passage
    SET text = memory.text, embedded_by = '', embedding = NULL, word_bits = '',
        written = pg_current_xact_id()::text::bigint
    FROM memory_memory memory
    WHERE memory.id = passage.memory_id AND memory.stage = 'compressed' AND length(memory.text) <= 1200
      AND passage.text = memory.summary AND memory.summary <> memory.text;

    UPDATE memory_memory SET stage = 'pruned'
    WHERE stage = 'compressed' AND status = 'accepted' AND length(text) > 1200 AND summary NOT IN ('', text);
"""


class Migration(migrations.Migration):
    dependencies = [("memory", "0012_reread_notes")]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                fields=["space"], condition=models.Q(status="accepted", stage="pruned"), name="memory_pruned_in_force"
            ),
        ),
        migrations.RunSQL(UNABRIDGE, migrations.RunSQL.noop),
    ]
