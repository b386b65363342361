"""A passage now holds a third as many Chinese or Japanese characters. This marks longer ones for the job `reindex`."""

from django.db import migrations

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_MARK = """
    UPDATE memory_passage SET outdated = true
    WHERE length(text) > 400 AND 3 * length(text) - 2 * length(regexp_replace(text, %(unspaced)s, '', 'g')) > 1200
"""


def mark_passages(apps, schema_editor):
    schema_editor.execute(_MARK, {"unspaced": UNSPACED})


class Migration(migrations.Migration):
    dependencies = [("memory", "0016_outdated_passages")]

    operations = [migrations.RunPython(mark_passages, migrations.RunPython.noop)]
