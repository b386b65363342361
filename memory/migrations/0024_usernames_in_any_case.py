from django.db import migrations, models
from django.db.models.functions import Upper


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0023_languages_and_twins'),
    ]

    operations = [
        migrations.AddConstraint(
            model_name='user',
            constraint=models.UniqueConstraint(
                Upper('username'), models.F('twin_number'), name='username_once_in_any_case'
            ),
        ),
    ]
