from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0020_events_and_custom_fields")]

    operations = [
        migrations.AddField("memorychange", "happened_on", models.DateField(null=True)),
        migrations.AddField("memorychange", "amount", models.DecimalField(decimal_places=4, max_digits=20, null=True)),
        migrations.AddField("memorychange", "unit", models.CharField(db_default="", default="", max_length=32)),
    ]
