import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('memory', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Dream',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('trigger', models.CharField(choices=[('schedule', 'While idle'), ('manual', 'By hand'), ('tidy', 'Tidy')], max_length=16)),
                ('dry_run', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=16)),
                ('error', models.TextField(default='')),
                ('finished_at', models.DateTimeField(null=True)),
                ('undone_at', models.DateTimeField(null=True)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'Dream run',
                'verbose_name_plural': 'Dream runs',
            },
        ),
        migrations.CreateModel(
            name='DreamChange',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('position', models.PositiveIntegerField()),
                ('action', models.CharField(choices=[('merge', 'Merge'), ('compress', 'Compress')], max_length=16)),
                ('outcome', models.CharField(choices=[('waiting', 'Waiting'), ('applied', 'Applied'), ('proposed', 'Proposed'), ('refused', 'Refused'), ('skipped', 'Skipped'), ('undone', 'Undone')], default='waiting', max_length=16)),
                ('fault', models.CharField(choices=[('language', 'The result was in another language.'), ('names', 'A name was lost or added.'), ('numbers', 'A number was lost, added or moved.'), ('dates', 'A date was lost or added.'), ('negations', 'A negation was lost, added or moved.'), ('content', "The result doesn't say what its sources say."), ('conflict', 'The sources conflict.'), ('reply', 'The language model gave no usable answer.'), ('changed', 'A source was changed, used or erased meanwhile.')], default='', max_length=16)),
                ('method', models.CharField(default='', max_length=16)),
                ('text', models.TextField(default='')),
                ('dream', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='log', to='reflection.dream')),
                ('result', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.memory')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='DreamSource',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('version', models.PositiveIntegerField()),
                ('stage', models.CharField(choices=[('active', 'Active'), ('recent', 'Recent'), ('archived', 'Archived'), ('dream', 'Being consolidated'), ('compressed', 'Compressed'), ('pruned', 'Pruned')], max_length=16)),
                ('staged_at', models.DateTimeField()),
                ('change', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='reflection.dreamchange')),
                ('memory', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.memory')),
            ],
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
        ),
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
            name='StageCount',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('day', models.DateField()),
                ('counts', models.JSONField()),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
        ),
        migrations.CreateModel(
            name='Thresholds',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('recent_after_days', models.PositiveIntegerField(null=True)),
                ('archive_after_days', models.PositiveIntegerField(null=True)),
                ('compress_after_days', models.PositiveIntegerField(null=True)),
                ('compress_min_count', models.PositiveIntegerField(null=True)),
                ('prune_after_days', models.PositiveIntegerField(null=True)),
                ('memory_budget', models.PositiveIntegerField(null=True)),
                ('protected_confidence', models.FloatField(null=True)),
                ('dream_idle_minutes', models.PositiveIntegerField(null=True)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'thresholds',
                'verbose_name_plural': 'thresholds',
            },
        ),
        migrations.AddIndex(
            model_name='dream',
            index=models.Index(condition=models.Q(('finished_at', None)), fields=['space'], name='dream_unfinished'),
        ),
        migrations.AddIndex(
            model_name='dreamchange',
            index=models.Index(condition=models.Q(('outcome', 'waiting')), fields=['dream', 'position'], name='dream_change_waiting'),
        ),
        migrations.AddConstraint(
            model_name='dreamchange',
            constraint=models.UniqueConstraint(fields=('dream', 'position'), name='dream_position_once'),
        ),
        migrations.AddConstraint(
            model_name='dreamsource',
            constraint=models.UniqueConstraint(fields=('change', 'memory'), name='dream_source_once'),
        ),
        migrations.AddConstraint(
            model_name='learningrule',
            constraint=models.UniqueConstraint(fields=('space', 'data_source'), name='learning_rule_once'),
        ),
        migrations.AddConstraint(
            model_name='profileline',
            constraint=models.UniqueConstraint(condition=models.Q(('trait', ''), _negated=True), fields=('space', 'trait'), name='trait_once'),
        ),
        migrations.AddConstraint(
            model_name='profileprogress',
            constraint=models.UniqueConstraint(fields=('space',), name='profile_progress_once'),
        ),
        migrations.AddIndex(
            model_name='signal',
            index=django.contrib.postgres.indexes.GinIndex(fastupdate=False, fields=['topic'], name='signal_topic'),
        ),
        migrations.AddConstraint(
            model_name='stagecount',
            constraint=models.UniqueConstraint(fields=('space', 'day'), name='stage_count_once'),
        ),
        migrations.AddConstraint(
            model_name='thresholds',
            constraint=models.UniqueConstraint(fields=('space',), name='thresholds_once'),
        ),
    ]
