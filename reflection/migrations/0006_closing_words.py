
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reflection', '0005_topic_version'),
    ]

    operations = [
        migrations.AddField(
            model_name='signalsource',
            name='closes',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='signalsource',
            name='is_context',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='signalsource',
            name='speaker',
            field=models.CharField(db_default='', default='', max_length=200),
        ),
        migrations.AlterField(
            model_name='signal',
            name='closed_as',
            field=models.CharField(choices=[('open', 'Open'), ('snoozed', 'Snoozed'), ('done', 'Done'), ('cancelled', 'Cancelled'), ('dismissed', 'Dismissed'), ('trashed', 'In the trash')], default='', max_length=16),
        ),
    ]
