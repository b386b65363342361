import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def find_erased_spaces(apps, schema_editor):
    """Only a shared space has the events of its making and erasure. Those of its members tell who owned it last."""
    events = apps.get_model('memory', 'AuditEvent').objects
    standing = apps.get_model('memory', 'Space').objects.values('id')
    gone = events.filter(action__in=['space.create', 'space.erase']).exclude(space_id__in=standing)
    for space_id, tenant_id in list(gone.values_list('space_id', 'tenant_id').distinct()):
        roles = {}
        for event in events.filter(space_id=space_id, action__regex=r'^(member\.|space\.create$)').order_by('created_at'):
            if event.action == 'space.create':
                roles[str(event.user_id or '')] = 'owner'
            else:
                roles[event.details['user']] = event.details.get('role')
        owners = [user_id for user_id, role in roles.items() if user_id and role == 'owner']
        erased = apps.get_model('memory', 'ErasedSpace').objects.create(id=space_id, tenant_id=tenant_id)
        erased.owners.set(apps.get_model('memory', 'User').objects.filter(id__in=owners))


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0006_ended_credentials'),
    ]

    operations = [
        migrations.CreateModel(
            name='ErasedSpace',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name='created')),
                ('owners', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
                ('tenant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='memory.tenant')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.RunPython(find_erased_spaces, migrations.RunPython.noop),
    ]
