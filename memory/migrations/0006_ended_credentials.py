from datetime import timedelta

from django.db import migrations, models
from django.db.models import Q
from django.utils import timezone


def end_credentials(apps, schema_editor):
    """Of those who are deactivated already, and the links of those who have stopped being admins."""
    users = apps.get_model('memory', 'User').objects
    now, leavers, admins = timezone.now(), users.filter(is_active=False), users.filter(is_active=True, is_tenant_admin=True)
    leavers.update(login_generation=1, reset_generation=1)
    apps.get_model('memory', 'AgentKey').objects.filter(user__in=leavers, revoked_at=None).update(revoked_at=now)
    apps.get_model('memory', 'Invitation').objects.exclude(inviter__in=admins).delete()
    links = apps.get_model('memory', 'AuditEvent').objects.filter(
        Q(user=None) | ~Q(user__in=admins), action='user.make_reset_link', created_at__gte=now - timedelta(days=1)
    )
    users.filter(id__in=links.values('target_id')).update(reset_generation=1)


def forget_failed_logins(apps, schema_editor):
    """They hold what was typed."""
    apps.get_model('axes', 'AccessAttempt').objects.all().delete()


class Migration(migrations.Migration):

    dependencies = [
        ('axes', '0010_accessattemptexpiration'),
        ('memory', '0005_chosen_time_zones'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='login_generation',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='user',
            name='reset_generation',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RunPython(end_credentials, migrations.RunPython.noop),
        migrations.RunPython(forget_failed_logins, migrations.RunPython.noop),
    ]
