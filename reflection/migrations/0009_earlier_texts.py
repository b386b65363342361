from django.db import migrations, models


def mark_unknown_texts(apps, schema_editor):
    """Nothing tells what an earlier version said."""
    for name in ('ProfileLine', 'Signal'):
        rows = apps.get_model('reflection', name).objects
        for version in set(rows.filter(version__gt=1).values_list('version', flat=True)):
            rows.filter(version=version).update(earlier_texts=[[version - 1, None]])


class Migration(migrations.Migration):

    dependencies = [
        ('reflection', '0008_spans_and_repeats'),
    ]

    operations = [
        migrations.AddField(
            model_name='profileline',
            name='earlier_texts',
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name='signal',
            name='earlier_texts',
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.RunPython(mark_unknown_texts, migrations.RunPython.noop),
    ]
