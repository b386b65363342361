from django.db import migrations, models
from django.db.models import F, Q


def mark_chosen_zones(apps, schema_editor):
    """UTC was the default, so it counts as chosen only by someone who has saved their own account."""
    users = apps.get_model('memory', 'User').objects
    saved = apps.get_model('memory', 'AuditEvent').objects.filter(action='user.update', details={})
    users.filter(~Q(timezone='UTC') | Q(id__in=saved.values('target_id')), application=None).update(timezone_chosen=True)
    users.exclude(application=None).exclude(timezone=F('application__timezone')).update(timezone_chosen=True)


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0004_failing_reflection'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='timezone_chosen',
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(mark_chosen_zones, migrations.RunPython.noop),
    ]
