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
            name='ContextSet',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'context set',
                'verbose_name_plural': 'context sets',
            },
        ),
        migrations.CreateModel(
            name='Budget',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('tokens', models.PositiveIntegerField(null=True)),
                ('items', models.PositiveIntegerField(null=True)),
                ('project', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.project')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('space', 'project'), name='budget_once', nulls_distinct=False)],
            },
        ),
        migrations.CreateModel(
            name='EvidenceRun',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('rounds', models.PositiveSmallIntegerField(default=0)),
                ('requests', models.PositiveSmallIntegerField(default=0)),
                ('input_bytes', models.PositiveIntegerField(default=0)),
                ('failed', models.BooleanField(default=False)),
                ('verdicts', models.JSONField(default=dict)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'evidence run',
                'verbose_name_plural': 'evidence runs',
                'constraints': [models.CheckConstraint(condition=models.Q(('input_bytes__lte', 240000), ('requests__lte', 24), ('rounds__lte', 3)), name='evidence_run_within_budget')],
            },
        ),
        migrations.CreateModel(
            name='Placement',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('rank_only', models.BooleanField(default=False)),
                ('rank', models.PositiveIntegerField(null=True)),
                ('context_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='placements', to='contexts.contextset')),
                ('note', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.note')),
                ('project', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.project')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'pin',
                'verbose_name_plural': 'pins',
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('context_set', None), ('note__isnull', False)), models.Q(('context_set__isnull', False), ('note', None), ('rank_only', False)), _connector='OR'), name='placement_has_one_target'), models.UniqueConstraint(fields=('space', 'project', 'note', 'context_set'), name='placement_once', nulls_distinct=False)],
            },
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('call', models.CharField(choices=[('session', 'Session start'), ('recall', 'Recall'), ('context', 'Turn context')], max_length=16, verbose_name='call')),
                ('query', models.TextField(default='', verbose_name='query')),
                ('data_source', models.CharField(default='', max_length=200, verbose_name='data source')),
                ('tokens', models.PositiveIntegerField(verbose_name='tokens')),
                ('items', models.JSONField(default=list)),
                ('key', models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.agentkey')),
                ('project', models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.project')),
                ('space', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space')),
            ],
            options={
                'verbose_name': 'receipt',
                'verbose_name_plural': 'receipts',
                'indexes': [models.Index(fields=['space', 'created_at'], name='receipt_by_time')],
            },
        ),
        migrations.CreateModel(
            name='SetEntry',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('position', models.PositiveIntegerField()),
                ('context_set', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='contexts.contextset')),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.note')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('context_set', 'note'), name='set_entry_once')],
            },
        ),
        migrations.CreateModel(
            name='Visit',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('at', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.project')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('space', 'project'), name='visit_once')],
            },
        ),
    ]
