"""Index terms no longer hold vowel marks. This marks the passages that have any, for the job `reindex`."""

from django.db import migrations, models

# The marks of Hebrew, Arabic and Syriac, and the presentation forms that hold one.
MARKS = (
    "[\u034f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065e\u0670\u0671"
    "\u06d6-\u06ed\u0711\u0730-\u074a\u08ca-\u08ff\ufb1d-\ufb51\ufc5b-\ufc63\ufc90\ufcd9\ufcf2-\ufcf4\ufd3c\ufd3d"
    "\ufe70-\ufe7f]"
)
# A note's tags are among its passages' terms, and not in their text.
_MARK = """
    UPDATE memory_passage SET outdated = true
    WHERE text ~ %(marks)s OR label ~ %(marks)s
        OR note_id IN (SELECT id FROM memory_note WHERE array_to_string(tags, ' ') ~ %(marks)s)
"""


def mark_passages(apps, schema_editor):
    schema_editor.execute(_MARK, {"marks": MARKS})


class Migration(migrations.Migration):
    dependencies = [("memory", "0015_keys_version")]

    operations = [
        migrations.AddField("passage", "outdated", models.BooleanField(db_default=False)),
        migrations.AddIndex(
            "passage", models.Index(fields=["space"], condition=models.Q(outdated=True), name="passage_outdated")
        ),
        migrations.RunPython(mark_passages, migrations.RunPython.noop),
    ]
