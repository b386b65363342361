import django.contrib.postgres.fields
import django.contrib.postgres.indexes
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
            name='Signal',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('kind', models.CharField(choices=[('deadline', 'Deadline'), ('followup', 'Follow-up'), ('reminder', 'Reminder'), ('risk', 'Risk'), ('opportunity', 'Opportunity')], max_length=16, verbose_name='kind')),
                ('text', models.TextField(verbose_name='text')),
                ('due', models.DateField(null=True, verbose_name='due')),
                ('at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='said')),
                ('closed_as', models.CharField(choices=[('open', 'Open'), ('snoozed', 'Snoozed'), ('done', 'Done'), ('dismissed', 'Dismissed')], default='', max_length=16)),
                ('snoozed_until', models.DateTimeField(null=True)),
                ('version', models.PositiveIntegerField(default=1)),
                ('topic', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), default=list, size=None)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'signal',
                'verbose_name_plural': 'signals',
            },
        ),
        migrations.CreateModel(
            name='SignalSource',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('quote', models.TextField()),
                ('due', models.DateField(null=True)),
                ('at', models.DateTimeField()),
                ('message', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='signal_sources', to='memory.message')),
                ('signal', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='reflection.signal')),
            ],
            options={
                'ordering': ['at', 'created_at'],
            },
        ),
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
        migrations.CreateModel(
            name='ProfileLine',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('section', models.CharField(choices=[('explicit', 'About you'), ('preferences', 'Preferences'), ('implicit', 'Your manner')], max_length=16)),
                ('text', models.TextField()),
                ('trait', models.CharField(default='', max_length=32)),
                ('edited', models.BooleanField(default=False)),
                ('removed', models.BooleanField(default=False)),
                ('version', models.PositiveIntegerField(default=1)),
                ('memory', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='profile_line', to='memory.memory')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'profile line',
                'verbose_name_plural': 'profile lines',
                'constraints': [models.UniqueConstraint(condition=models.Q(('trait', ''), _negated=True), fields=('space', 'trait'), name='trait_once')],
            },
        ),
        migrations.CreateModel(
            name='ProfileProgress',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('conversations', models.PositiveIntegerField(default=0)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('space',), name='profile_progress_once')],
            },
        ),
        migrations.AddIndex(
            model_name='signal',
            index=django.contrib.postgres.indexes.GinIndex(fastupdate=False, fields=['topic'], name='signal_topic'),
        ),
    ]
