from django.utils import timezone

from memory.conversations.models import Round
from memory.jobs import runner
from tests.fixtures.conversations import say

ORDER = 22


def plant(scene):
    said = f"Our export fails with error EX-1042 on {scene.text}."
    labels = {"data_source": scene.text, "conversation": f"{scene.text} again", "metadata": {"note": scene.text}}
    recorded = say(scene.owner, said, f"I've opened ticket TCK-1042 for {scene.text}.", **labels)
    Round.objects.filter(id=recorded.id).update(reflected_at=timezone.now())
    runner.run_unit_to_end("episodes", scene.owner.user.personal_space_id)
