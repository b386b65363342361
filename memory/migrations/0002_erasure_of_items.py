from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="erasure",
            name="kind",
            field=models.CharField(
                choices=[
                    ("memory", "Memory"),
                    ("quote", "Quote"),
                    ("items", "Items"),
                    ("message", "Message"),
                    ("round", "Round"),
                    ("stream", "Stream"),
                    ("note", "Note"),
                    ("space", "Space"),
                    ("user", "User"),
                    ("application", "Application"),
                ],
                max_length=16,
            ),
        ),
    ]
