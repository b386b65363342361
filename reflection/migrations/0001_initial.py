import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('memory', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='LearningRule',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('data_source', models.CharField(max_length=200, verbose_name='data source')),
                ('purpose', models.TextField(default='', verbose_name='purpose')),
                ('learn_kinds', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=16), null=True, size=None)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'learning rule',
                'verbose_name_plural': 'learning rules',
                'constraints': [models.UniqueConstraint(fields=('space', 'data_source'), name='learning_rule_once')],
            },
        ),
    ]
