from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0007_erased_spaces'),
    ]

    operations = [
        migrations.AddField(
            model_name='application',
            name='cut_off_from',
            field=models.ManyToManyField(related_name='closed_to', to='memory.space'),
        ),
    ]
