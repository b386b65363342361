
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('memory', '0017_shorter_passages'),
    ]

    operations = [
        migrations.AddField(
            model_name='memory',
            name='doubt',
            field=models.FloatField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='memory',
            name='doubted_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='doubts', to='memory.memory'),
        ),
        migrations.AddField(
            model_name='memory',
            name='unheard',
            field=models.CharField(choices=[('new', 'New'), ('old', 'Old')], db_default='', default='', max_length=8),
        ),
        migrations.AddField(
            model_name='memorysource',
            name='is_context',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name='memorychange',
            name='reason',
            field=models.CharField(choices=[('write', 'Written'), ('learn', 'Learned'), ('share', 'Shared'), ('restate', 'Said again'), ('edit', 'Edited'), ('accept', 'Accepted'), ('reject', 'Rejected'), ('trash', 'Moved to the trash'), ('restore', 'Restored'), ('keep', 'Kept'), ('unkeep', 'No longer kept'), ('supersede', 'Ended by a correction'), ('reinstate', 'Its correction was withdrawn'), ('dispute', 'Conflicts with another memory'), ('doubt', 'Later words may have changed it'), ('uphold', 'Confirmed to still hold'), ('undoubt', 'The doubt was withdrawn'), ('split', 'Kept from a memory that partly ended'), ('widen', 'Applies wherever the memory that it ended did'), ('forget', 'The user asked to forget it'), ('withdraw', 'Its round was marked as an error'), ('lose_source', 'One of its sources was erased'), ('fade', 'Aged from disuse'), ('revive', 'In use again'), ('compress', 'Compressed'), ('prune', 'Pruned'), ('distil', 'Distilled by Dream'), ('rebuild', 'Distilled again, since a source changed'), ('release', 'No longer part of a Dream result'), ('undo_dream', 'Its Dream run was undone')], max_length=16),
        ),
        migrations.AddIndex(
            model_name='memory',
            index=models.Index(condition=models.Q(('unheard', ''), _negated=True), fields=['space', 'at'], name='memory_unheard'),
        ),
    ]
