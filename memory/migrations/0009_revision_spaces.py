import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0008_cut_off_applications")]

    operations = [
        migrations.AddField(
            model_name="revision",
            name=name,
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="memory.space"
            ),
        )
        for name in ("space", "kept_in")
    ]
