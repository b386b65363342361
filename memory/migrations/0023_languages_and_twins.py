from django.db import migrations, models
from django.db.models import Window
from django.db.models.functions import RowNumber, Upper


def number_twins(apps, schema_editor):
    """People whose names differ only in letter case keep them. All but the oldest get a number."""
    users = apps.get_model('memory', 'User').objects
    place = Window(RowNumber(), partition_by=Upper('username'), order_by=['created_at', 'id'])
    twins = users.exclude(username=None).annotate(place=place).filter(place__gt=1)
    for user_id, number in list(twins.values_list('id', 'place')):
        users.filter(id=user_id).update(twin_number=number - 1)


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0022_episodes'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='language',
            field=models.CharField(db_default='', default='', max_length=16, verbose_name='language'),
        ),
        migrations.AddField(
            model_name='user',
            name='twin_number',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.RunPython(number_twins, migrations.RunPython.noop),
    ]
