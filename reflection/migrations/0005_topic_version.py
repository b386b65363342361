from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reflection", "0004_trashed_signals")]

    operations = [migrations.AddField("signal", "topic_version", models.BigIntegerField(default=0))]
