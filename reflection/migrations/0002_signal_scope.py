from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0003_queued_job_runs"), ("reflection", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="signal",
            name="data_source",
            field=models.CharField(default="", max_length=200, verbose_name="data source"),
        ),
        migrations.AddField(
            model_name="signal",
            name="project",
            field=models.ForeignKey(null=True, on_delete=models.SET_NULL, related_name="+", to="memory.project"),
        ),
    ]
