from datetime import date

from memory.memories.models import Memory
from reflection.signals.models import UnscheduledFact
from reflection.signals.services import create_signal

ORDER = 40


def plant(scene):
    create_signal(scene.owner, text=scene.text, due=date(2999, 1, 1))
    create_signal(scene.owner, text=scene.text)
    create_signal(scene.owner, text=scene.text, repeats="FREQ=WEEKLY")
    UnscheduledFact.objects.create(memory=Memory.objects.filter(space=scene.owner.user.personal_space).earliest("at"))
