import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
import memory.search.schema
import pgvector.django.halfvec
import uuid
from django.conf import settings
from django.db import migrations, models
from pgvector.django import VectorExtension


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        VectorExtension(),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('username', models.CharField(max_length=150, null=True, unique=True, verbose_name='username')),
                ('external_id', models.CharField(default='', max_length=200, verbose_name='id in the application')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('timezone', models.CharField(default='UTC', max_length=64, verbose_name='time zone')),
                ('is_active', models.BooleanField(default=True, verbose_name='active')),
                ('is_tenant_admin', models.BooleanField(default=False, verbose_name='tenant admin')),
                ('is_superuser', models.BooleanField(default=False, verbose_name='superuser')),
                ('last_seen_at', models.DateTimeField(null=True, verbose_name='last seen')),
                ('erase_at', models.DateTimeField(null=True)),
            ],
            options={
                'verbose_name': 'person',
                'verbose_name_plural': 'people',
            },
        ),
        migrations.CreateModel(
            name='Category',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('muted', models.BooleanField(default=False, verbose_name='muted')),
            ],
            options={
                'verbose_name': 'category',
                'verbose_name_plural': 'categories',
            },
        ),
        migrations.CreateModel(
            name='Message',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('sequence', models.PositiveIntegerField()),
                ('role', models.CharField(choices=[('user', 'User'), ('assistant', 'Assistant'), ('system', 'System'), ('tool', 'Tool')], max_length=10, verbose_name='role')),
                ('speaker', models.CharField(default='', max_length=200, verbose_name='speaker')),
                ('own', models.BooleanField(default=True)),
                ('content', models.TextField(verbose_name='content')),
                ('tool_calls', models.JSONField(default=list)),
                ('tool_call_id', models.CharField(default='', max_length=200)),
                ('at', models.DateTimeField(verbose_name='time')),
                ('source_id', models.CharField(default='', max_length=200)),
                ('metadata', models.JSONField(default=dict)),
                ('fingerprint', models.CharField(default='', max_length=64)),
            ],
            options={
                'verbose_name': 'message',
                'verbose_name_plural': 'messages',
            },
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('path', models.CharField(max_length=500, verbose_name='folder')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
            ],
            options={
                'verbose_name': 'project',
                'verbose_name_plural': 'projects',
            },
        ),
        migrations.CreateModel(
            name='Tenant',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('slug', models.SlugField(allow_unicode=True, max_length=64, unique=True, verbose_name='short name')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
            ],
            options={
                'verbose_name': 'tenant',
                'verbose_name_plural': 'tenants',
            },
        ),
        migrations.CreateModel(
            name='Application',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('retention_days', models.PositiveIntegerField(default=30, null=True, verbose_name='days to keep rounds')),
                ('glossary', models.JSONField(default=dict, verbose_name='glossary')),
                ('purpose', models.TextField(default='', verbose_name='purpose')),
                ('learn_kinds', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=16), null=True, size=None)),
                ('hold_for_review', models.BooleanField(default=False, verbose_name='hold all memories for review')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('timezone', models.CharField(default='UTC', max_length=64, verbose_name='time zone')),
                ('allow_anonymous', models.BooleanField(default=False, verbose_name='allow anonymous use')),
                ('idle_expiry_days', models.PositiveIntegerField(null=True, verbose_name='days until an idle user is erased')),
                ('inspectors', models.ManyToManyField(related_name='inspects', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'application',
                'verbose_name_plural': 'applications',
            },
        ),
        migrations.CreateModel(
            name='AgentKey',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('scope', models.CharField(choices=[('read', 'Read'), ('write', 'Read and write'), ('delegate', "Act for an application's users")], max_length=8, verbose_name='scope')),
                ('space_ids', django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), null=True, size=None)),
                ('prefix', models.CharField(max_length=12, verbose_name='starts with')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('oauth_client_id', models.CharField(default='', max_length=255)),
                ('expires_at', models.DateTimeField(null=True, verbose_name='expires')),
                ('last_used_at', models.DateTimeField(null=True, verbose_name='last used')),
                ('revoked_at', models.DateTimeField(null=True, verbose_name='revoked')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='keys', to=settings.AUTH_USER_MODEL)),
                ('application', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='keys', to='memory.application')),
            ],
            options={
                'verbose_name': 'agent key',
                'verbose_name_plural': 'agent keys',
            },
        ),
        migrations.AddField(
            model_name='user',
            name='application',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='users', to='memory.application'),
        ),
        migrations.CreateModel(
            name='Identity',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('issuer', models.CharField(max_length=500)),
                ('subject', models.CharField(max_length=255)),
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='identity', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('timezone', models.CharField(max_length=64)),
                ('me', models.CharField(default='', max_length=200)),
                ('name', models.CharField(max_length=200, verbose_name='file')),
                ('size', models.PositiveBigIntegerField(verbose_name='size')),
                ('format', models.CharField(max_length=32, verbose_name='format')),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=8, verbose_name='status')),
                ('finished_at', models.DateTimeField(null=True, verbose_name='finished')),
                ('unread_parts', django.contrib.postgres.fields.ArrayField(base_field=models.PositiveIntegerField(), default=list, size=None)),
                ('offset', models.PositiveBigIntegerField(default=0)),
                ('record_number', models.PositiveBigIntegerField(default=0)),
                ('bytes_total', models.PositiveBigIntegerField(default=0)),
                ('bytes_read', models.PositiveBigIntegerField(default=0)),
                ('speakers', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=200), default=list, size=None)),
                ('passages_total', models.PositiveBigIntegerField(default=0)),
                ('passages_left', models.PositiveBigIntegerField(default=0)),
                ('conversations', models.PositiveIntegerField(default=0, verbose_name='conversations')),
                ('messages', models.PositiveIntegerField(default=0, verbose_name='messages')),
                ('notes', models.PositiveIntegerField(default=0, verbose_name='notes')),
                ('known', models.PositiveIntegerField(default=0, verbose_name='already here')),
                ('errors', models.JSONField(default=list)),
                ('error_count', models.PositiveIntegerField(default=0, verbose_name='errors')),
                ('key', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.agentkey')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='imported by')),
            ],
            options={
                'verbose_name': 'import',
                'verbose_name_plural': 'imports',
            },
        ),
        migrations.CreateModel(
            name='JobRun',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('job', models.CharField(max_length=32, verbose_name='job')),
                ('unit', models.CharField(max_length=100)),
                ('status', models.CharField(choices=[('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='running', max_length=8, verbose_name='status')),
                ('attempt', models.PositiveIntegerField(default=1, verbose_name='attempt')),
                ('retry', models.BooleanField(default=True)),
                ('counts', models.JSONField(default=dict)),
                ('error', models.CharField(default='', max_length=500, verbose_name='error')),
                ('finished_at', models.DateTimeField(null=True, verbose_name='finished')),
            ],
            options={
                'verbose_name': 'job run',
                'verbose_name_plural': 'job runs',
                'indexes': [models.Index(fields=['job', 'unit', '-created_at'], name='jobrun_latest'), models.Index(fields=['-created_at'], name='jobrun_newest'), models.Index(condition=models.Q(('retry', True)), fields=['job'], name='jobrun_to_retry')],
            },
        ),
        migrations.CreateModel(
            name='Memory',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('text', models.TextField(verbose_name='text')),
                ('kind', models.CharField(choices=[('milestone', 'Milestone'), ('decision', 'Decision'), ('commitment', 'Commitment'), ('lesson', 'Lesson'), ('preference', 'Preference'), ('fact', 'Fact')], default='fact', max_length=16, verbose_name='kind')),
                ('status', models.CharField(choices=[('pending', 'Waiting for review'), ('accepted', 'Accepted'), ('rejected', 'Rejected'), ('superseded', 'Superseded'), ('trashed', 'In the trash')], default='accepted', max_length=16, verbose_name='status')),
                ('stage', models.CharField(choices=[('active', 'Active'), ('recent', 'Recent'), ('archived', 'Archived'), ('dream', 'Being consolidated'), ('compressed', 'Compressed'), ('pruned', 'Pruned')], default='active', max_length=16, verbose_name='stage')),
                ('confidence', models.FloatField(default=1, verbose_name='confidence')),
                ('kept', models.BooleanField(default=False, verbose_name='kept')),
                ('version', models.PositiveIntegerField(default=1)),
                ('at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='said')),
                ('speaker', models.CharField(default='', max_length=200, verbose_name='speaker')),
                ('own', models.BooleanField(default=True)),
                ('data_source', models.CharField(default='', max_length=200, verbose_name='data source')),
                ('metadata', models.JSONField(default=dict)),
                ('ended_at', models.DateTimeField(null=True)),
                ('times_said', models.PositiveIntegerField(default=1)),
                ('times_recalled', models.PositiveIntegerField(default=0)),
                ('recalled_at', models.DateTimeField(null=True)),
                ('touched_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('restated_at', models.DateTimeField(null=True)),
                ('severity', models.CharField(choices=[('normal', 'Normal'), ('high', 'High')], default='', max_length=8, verbose_name='severity')),
                ('method', models.CharField(choices=[('direct', 'Written directly'), ('builtin', 'Learned by the built-in method'), ('llm', 'Learned by the language model')], default='direct', max_length=16, verbose_name='origin')),
                ('lookup_keys', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), default=list, size=None)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('category', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memories', to='memory.category', verbose_name='category')),
                ('conflicts_with', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='challengers', to='memory.memory')),
                ('shared_from', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='shared_copies', to='memory.memory')),
                ('superseded_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='supersedes', to='memory.memory')),
                ('project', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.project')),
            ],
            options={
                'verbose_name': 'memory',
                'verbose_name_plural': 'memories',
            },
        ),
        migrations.CreateModel(
            name='MemoryChange',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('version', models.PositiveIntegerField()),
                ('reason', models.CharField(choices=[('write', 'Written'), ('learn', 'Learned'), ('share', 'Shared'), ('restate', 'Said again'), ('edit', 'Edited'), ('accept', 'Accepted'), ('reject', 'Rejected'), ('trash', 'Moved to the trash'), ('restore', 'Restored'), ('keep', 'Kept'), ('unkeep', 'No longer kept'), ('supersede', 'Ended by a correction'), ('reinstate', 'Its correction was withdrawn'), ('dispute', 'Conflicts with another memory'), ('withdraw', 'Its round was marked as an error'), ('lose_source', 'One of its sources was erased')], max_length=16)),
                ('text', models.TextField()),
                ('kind', models.CharField(choices=[('milestone', 'Milestone'), ('decision', 'Decision'), ('commitment', 'Commitment'), ('lesson', 'Lesson'), ('preference', 'Preference'), ('fact', 'Fact')], max_length=16)),
                ('status', models.CharField(choices=[('pending', 'Waiting for review'), ('accepted', 'Accepted'), ('rejected', 'Rejected'), ('superseded', 'Superseded'), ('trashed', 'In the trash')], max_length=16)),
                ('stage', models.CharField(choices=[('active', 'Active'), ('recent', 'Recent'), ('archived', 'Archived'), ('dream', 'Being consolidated'), ('compressed', 'Compressed'), ('pruned', 'Pruned')], max_length=16)),
                ('kept', models.BooleanField()),
                ('cause', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.memory')),
                ('memory', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='history', to='memory.memory')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='MemorySource',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('quote', models.TextField()),
                ('at', models.DateTimeField()),
                ('speaker', models.CharField(default='', max_length=200)),
                ('memory', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='memory.memory')),
                ('message', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='memory_sources', to='memory.message')),
            ],
            options={
                'ordering': ['at', 'created_at'],
            },
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('path', models.CharField(max_length=500, verbose_name='path')),
                ('front_matter', models.TextField(default='', verbose_name='front matter')),
                ('body', models.TextField(verbose_name='body')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('tags', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=200), default=list, size=None, verbose_name='tags')),
                ('metadata', models.JSONField(default=dict)),
                ('version', models.PositiveIntegerField(default=1, verbose_name='version')),
                ('tokens', models.PositiveIntegerField(default=0, verbose_name='tokens')),
                ('links', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('link_names', django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='updated')),
                ('trashed_at', models.DateTimeField(null=True, verbose_name='trashed')),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'note',
                'verbose_name_plural': 'notes',
            },
        ),
        migrations.CreateModel(
            name='Removal',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('space_id', models.UUIDField()),
                ('passage_ids', django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ('written', models.BigIntegerField(db_default=memory.search.schema.TransactionId())),
                ('created_at', models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                'indexes': [models.Index(fields=['space_id', 'written'], name='removal_changes')],
            },
        ),
        migrations.CreateModel(
            name='Repeat',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('digest', models.CharField(max_length=64)),
                ('count', models.PositiveIntegerField()),
                ('upload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='repeats', to='memory.import')),
            ],
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('path', models.CharField(max_length=500, verbose_name='path')),
                ('front_matter', models.TextField(default='', verbose_name='front matter')),
                ('body', models.TextField(verbose_name='body')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('tags', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=200), default=list, size=None, verbose_name='tags')),
                ('metadata', models.JSONField(default=dict)),
                ('version', models.PositiveIntegerField(default=1, verbose_name='version')),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('note', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='memory.note')),
            ],
            options={
                'verbose_name': 'revision',
                'verbose_name_plural': 'revisions',
            },
        ),
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('index', models.PositiveIntegerField()),
                ('at', models.DateTimeField(verbose_name='time')),
                ('outcome', models.CharField(choices=[('success', 'Success'), ('refusal', 'Refusal'), ('error', 'Error')], default='success', max_length=8, verbose_name='outcome')),
                ('metadata', models.JSONField(default=dict)),
                ('receipt_ids', django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None)),
                ('entities', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=200), default=list, size=None)),
                ('summary', models.TextField(default='')),
                ('summary_method', models.CharField(choices=[('builtin', 'Extract'), ('llm', 'Language model')], default='', max_length=8)),
                ('summary_due', models.BooleanField(default=False)),
                ('summary_failures', models.PositiveSmallIntegerField(default=0)),
                ('reflected_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='memory.project')),
            ],
            options={
                'verbose_name': 'round',
                'verbose_name_plural': 'rounds',
            },
        ),
        migrations.AddField(
            model_name='message',
            name='round',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='memory.round'),
        ),
        migrations.CreateModel(
            name='Space',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('retention_days', models.PositiveIntegerField(default=30, null=True, verbose_name='days to keep rounds')),
                ('glossary', models.JSONField(default=dict, verbose_name='glossary')),
                ('purpose', models.TextField(default='', verbose_name='purpose')),
                ('learn_kinds', django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=16), null=True, size=None)),
                ('hold_for_review', models.BooleanField(default=False, verbose_name='hold all memories for review')),
                ('kind', models.CharField(choices=[('personal', 'Personal'), ('shared', 'Shared')], max_length=8, verbose_name='kind')),
                ('slug', models.SlugField(allow_unicode=True, max_length=64, verbose_name='short name')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('application', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.application')),
                ('tenant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='spaces', to='memory.tenant')),
            ],
            options={
                'verbose_name': 'space',
                'verbose_name_plural': 'spaces',
            },
        ),
        migrations.CreateModel(
            name='SharingRule',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.project')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
        ),
        migrations.AddField(
            model_name='round',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.AddField(
            model_name='project',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('written', models.BigIntegerField(db_default=memory.search.schema.TransactionId())),
                ('thread', models.BigIntegerField()),
                ('position', models.BigIntegerField()),
                ('start', models.PositiveIntegerField()),
                ('at', models.DateTimeField()),
                ('traits', models.IntegerField()),
                ('length', models.IntegerField()),
                ('first_day', models.IntegerField()),
                ('last_day', models.IntegerField()),
                ('embedded_by', models.TextField(default='')),
                ('terms', models.BinaryField()),
                ('label', models.TextField()),
                ('text', models.TextField()),
                ('embedding', pgvector.django.halfvec.HalfVectorField(null=True)),
                ('word_bits', models.BinaryField(default=b'')),
                ('memory', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='memory.memory')),
                ('message', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='memory.message')),
                ('note', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='memory.note')),
                ('space', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space')),
            ],
        ),
        migrations.AddField(
            model_name='note',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.AddField(
            model_name='message',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.AddField(
            model_name='memory',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('role', models.CharField(choices=[('owner', 'Owner'), ('writer', 'Writer'), ('reader', 'Reader')], max_length=8, verbose_name='role')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='memory.space')),
            ],
            options={
                'verbose_name': 'member',
                'verbose_name_plural': 'members',
            },
        ),
        migrations.AddField(
            model_name='import',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.AddField(
            model_name='category',
            name='space',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space'),
        ),
        migrations.AddField(
            model_name='application',
            name='spaces',
            field=models.ManyToManyField(related_name='listed_by', to='memory.space'),
        ),
        migrations.AddField(
            model_name='user',
            name='personal_space',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='owner', to='memory.space'),
        ),
        migrations.CreateModel(
            name='StoredReply',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('key_digest', models.CharField(max_length=64)),
                ('request_digest', models.CharField(max_length=64)),
                ('reply', models.TextField(null=True)),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Stream',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('data_source', models.CharField(default='unknown', max_length=200, verbose_name='data source')),
                ('imported', models.BooleanField(default=False, verbose_name='imported')),
                ('session_id', models.TextField(verbose_name='key')),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
            options={
                'verbose_name': 'stream',
                'verbose_name_plural': 'streams',
            },
        ),
        migrations.CreateModel(
            name='ModelUsage',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('day', models.DateField(verbose_name='day')),
                ('purpose', models.CharField(max_length=32, verbose_name='purpose')),
                ('model', models.TextField(verbose_name='model')),
                ('requests', models.PositiveIntegerField(default=0, verbose_name='requests')),
                ('failures', models.PositiveIntegerField(default=0, verbose_name='failures')),
                ('input_tokens', models.PositiveBigIntegerField(default=0, verbose_name='tokens in')),
                ('output_tokens', models.PositiveBigIntegerField(default=0, verbose_name='tokens out')),
                ('last_error', models.TextField(default='', verbose_name='last error')),
                ('tenant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.tenant', verbose_name='tenant')),
            ],
            options={
                'verbose_name': 'language model usage',
                'verbose_name_plural': 'language model usage',
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('label', models.CharField(max_length=200, verbose_name='for')),
                ('is_tenant_admin', models.BooleanField(default=False, verbose_name='tenant admin')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField(verbose_name='expires')),
                ('inviter', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('tenant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.tenant')),
            ],
            options={
                'verbose_name': 'invitation',
                'verbose_name_plural': 'invitations',
            },
        ),
        migrations.CreateModel(
            name='AuditEvent',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('key_id', models.UUIDField(null=True)),
                ('action', models.CharField(max_length=64, verbose_name='action')),
                ('target_type', models.CharField(max_length=64)),
                ('target_id', models.UUIDField()),
                ('space_id', models.UUIDField(db_index=True, null=True)),
                ('details', models.JSONField(default=dict)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('tenant', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.tenant')),
            ],
            options={
                'verbose_name': 'audit event',
                'verbose_name_plural': 'audit events',
            },
        ),
        migrations.AddField(
            model_name='application',
            name='tenant',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='applications', to='memory.tenant'),
        ),
        migrations.AddField(
            model_name='user',
            name='tenant',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='users', to='memory.tenant'),
        ),
        migrations.CreateModel(
            name='Thread',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('conversation', models.CharField(default='', max_length=200, verbose_name='conversation')),
                ('title', models.CharField(default='', max_length=200, verbose_name='title')),
                ('last_index', models.PositiveIntegerField(default=0)),
                ('last_sequence', models.PositiveIntegerField(default=0)),
                ('written_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(null=True)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
                ('stream', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='threads', to='memory.stream')),
            ],
            options={
                'verbose_name': 'conversation',
                'verbose_name_plural': 'conversations',
            },
        ),
        migrations.AddField(
            model_name='round',
            name='thread',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='memory.thread'),
        ),
        migrations.AddField(
            model_name='message',
            name='thread',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='memory.thread'),
        ),
        migrations.CreateModel(
            name='Tombstone',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('kind', models.CharField(max_length=32)),
                ('digest', models.CharField(max_length=64)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
        ),
        migrations.CreateModel(
            name='UploadChunk',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('index', models.PositiveIntegerField()),
                ('data', models.BinaryField()),
                ('upload', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='chunks', to='memory.import')),
            ],
        ),
        migrations.CreateModel(
            name='Vault',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('folder', models.TextField()),
                ('project_marks', models.JSONField(default=dict)),
                ('category_files', models.JSONField(default=dict)),
                ('space', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.space', verbose_name='space')),
            ],
        ),
        migrations.CreateModel(
            name='SyncedNote',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('version', models.PositiveIntegerField()),
                ('path', models.CharField(max_length=500)),
                ('digest', models.CharField(max_length=64)),
                ('note', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.note')),
                ('vault', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='memory.vault')),
            ],
        ),
        migrations.CreateModel(
            name='SyncedMemory',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('text', models.CharField(max_length=64)),
                ('details', models.CharField(max_length=64)),
                ('category', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.category')),
                ('memory', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.memory')),
                ('vault', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='memories', to='memory.vault')),
            ],
        ),
        migrations.AddConstraint(
            model_name='agentkey',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('application__isnull', False), ('scope', 'delegate'), ('user', None)), models.Q(('application', None), ('scope__in', ['read', 'write']), ('user__isnull', False)), _connector='OR'), name='key_has_one_holder'),
        ),
        migrations.AddConstraint(
            model_name='identity',
            constraint=models.UniqueConstraint(fields=('issuer', 'subject'), name='identity_once'),
        ),
        migrations.AddConstraint(
            model_name='memorychange',
            constraint=models.UniqueConstraint(fields=('memory', 'version'), name='memory_version_once'),
        ),
        migrations.AddConstraint(
            model_name='repeat',
            constraint=models.UniqueConstraint(fields=('upload', 'digest'), name='repeat_once'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('note', 'version'), name='revision_once'),
        ),
        migrations.AddConstraint(
            model_name='sharingrule',
            constraint=models.UniqueConstraint(fields=('space', 'project'), name='sharing_rule_once'),
        ),
        migrations.AddConstraint(
            model_name='project',
            constraint=models.UniqueConstraint(fields=('space', 'path'), name='project_path_once'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['space', 'written'], name='passage_changes'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['embedded_by', 'space'], name='passage_embedder'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('memory', None), ('message__isnull', False), ('note', None)), models.Q(('memory', None), ('message', None), ('note__isnull', False)), models.Q(('memory__isnull', False), ('message', None), ('note', None)), _connector='OR'), name='passage_has_one_source'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(condition=models.Q(('message__isnull', False)), fields=('message', 'start'), name='passage_of_message'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(condition=models.Q(('note__isnull', False)), fields=('note', 'start'), name='passage_of_note'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=models.UniqueConstraint(condition=models.Q(('memory__isnull', False)), fields=('memory', 'start'), name='passage_of_memory'),
        ),
        migrations.AddConstraint(
            model_name='passage',
            constraint=memory.search.schema.LogsRemovals(name='log_passage_removals'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=django.contrib.postgres.indexes.GinIndex(fields=['tags'], name='note_tags'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=django.contrib.postgres.indexes.GinIndex(fields=['links'], name='note_links'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=django.contrib.postgres.indexes.GinIndex(fields=['link_names'], name='note_link_names'),
        ),
        migrations.AddIndex(
            model_name='note',
            index=models.Index(fields=['space', '-updated_at'], name='note_recent'),
        ),
        migrations.AddConstraint(
            model_name='note',
            constraint=models.UniqueConstraint(condition=models.Q(('trashed_at', None)), fields=('space', 'path'), name='note_path_once'),
        ),
        migrations.AddIndex(
            model_name='memory',
            index=django.contrib.postgres.indexes.GinIndex(fastupdate=False, fields=['lookup_keys'], name='memory_lookup'),
        ),
        migrations.AddIndex(
            model_name='memory',
            index=models.Index(condition=models.Q(('status', 'pending')), fields=['space'], name='memory_pending'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('user', 'space'), name='membership_once'),
        ),
        migrations.AddIndex(
            model_name='import',
            index=models.Index(condition=models.Q(('finished_at', None)), fields=['space'], name='import_unfinished'),
        ),
        migrations.AddConstraint(
            model_name='category',
            constraint=models.UniqueConstraint(fields=('space', 'name'), name='category_name_once'),
        ),
        migrations.AddIndex(
            model_name='storedreply',
            index=models.Index(fields=['created_at'], name='reply_age'),
        ),
        migrations.AddConstraint(
            model_name='storedreply',
            constraint=models.UniqueConstraint(fields=('user', 'key_digest'), name='reply_once_per_key'),
        ),
        migrations.AddConstraint(
            model_name='stream',
            constraint=models.UniqueConstraint(fields=('space', 'data_source', 'imported'), name='stream_once'),
        ),
        migrations.AddConstraint(
            model_name='stream',
            constraint=models.UniqueConstraint(fields=('session_id',), name='stream_session_id_once'),
        ),
        migrations.AddConstraint(
            model_name='space',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'shared')), fields=('tenant', 'slug'), name='space_slug_once'),
        ),
        migrations.AddConstraint(
            model_name='space',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('kind', 'personal'), ('slug', 'personal')), models.Q(('kind', 'shared'), models.Q(('slug', 'personal'), _negated=True)), _connector='OR'), name='space_personal_slug_is_reserved'),
        ),
        migrations.AddConstraint(
            model_name='modelusage',
            constraint=models.UniqueConstraint(fields=('tenant', 'day', 'purpose', 'model'), name='model_usage_once'),
        ),
        migrations.AddIndex(
            model_name='auditevent',
            index=models.Index(fields=['tenant', '-created_at'], name='audit_newest'),
        ),
        migrations.AddConstraint(
            model_name='user',
            constraint=models.UniqueConstraint(fields=('application', 'external_id'), name='user_once_per_application'),
        ),
        migrations.AddConstraint(
            model_name='user',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('application', None), ('username__isnull', False)), models.Q(('application__isnull', False), ('is_superuser', False), ('is_tenant_admin', False), ('username', None)), _connector='OR'), name='user_logs_in_or_is_managed'),
        ),
        migrations.AddConstraint(
            model_name='thread',
            constraint=models.UniqueConstraint(fields=('stream', 'conversation'), name='thread_once'),
        ),
        migrations.AddIndex(
            model_name='round',
            index=models.Index(condition=models.Q(('reflected_at', None)), fields=['space'], name='round_unreflected'),
        ),
        migrations.AddIndex(
            model_name='round',
            index=models.Index(condition=models.Q(('summary_due', True)), fields=['space'], name='round_summary_due'),
        ),
        migrations.AddIndex(
            model_name='round',
            index=models.Index(condition=models.Q(('summary_method', '')), fields=['thread', 'index'], name='round_unsummarised'),
        ),
        migrations.AddIndex(
            model_name='round',
            index=models.Index(fields=['space', 'at'], name='round_by_age'),
        ),
        migrations.AddConstraint(
            model_name='round',
            constraint=models.UniqueConstraint(fields=('thread', 'index'), name='round_index_once'),
        ),
        migrations.AddConstraint(
            model_name='message',
            constraint=models.UniqueConstraint(fields=('thread', 'sequence'), name='message_sequence_once'),
        ),
        migrations.AddConstraint(
            model_name='message',
            constraint=models.UniqueConstraint(condition=models.Q(('fingerprint', ''), _negated=True), fields=('thread', 'fingerprint'), name='message_once'),
        ),
        migrations.AddConstraint(
            model_name='tombstone',
            constraint=models.UniqueConstraint(fields=('space', 'kind', 'digest'), name='tombstone_once'),
        ),
        migrations.AddConstraint(
            model_name='uploadchunk',
            constraint=models.UniqueConstraint(fields=('upload', 'index'), name='upload_chunk_once'),
        ),
        migrations.AddConstraint(
            model_name='vault',
            constraint=models.UniqueConstraint(fields=('space', 'folder'), name='vault_once'),
        ),
        migrations.AddConstraint(
            model_name='syncednote',
            constraint=models.UniqueConstraint(fields=('vault', 'note'), name='synced_note_once'),
        ),
        migrations.AddConstraint(
            model_name='syncedmemory',
            constraint=models.UniqueConstraint(fields=('vault', 'memory'), name='synced_memory_once'),
        ),
    ]
