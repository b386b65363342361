from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0002_erasure_of_items'),
    ]

    operations = [
        migrations.AlterField(
            model_name='jobrun',
            name='status',
            field=models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], default='running', max_length=8, verbose_name='status'),
        ),
    ]
