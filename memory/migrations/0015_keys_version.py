from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0014_compact_times")]

    operations = [migrations.AddField("memory", "keys_version", models.BigIntegerField(db_index=True, default=0))]
