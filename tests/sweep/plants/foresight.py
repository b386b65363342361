from datetime import date

from reflection.profile.merging import note_conversation
from reflection.profile.services import add_line
from reflection.signals.services import create_signal

ORDER = 40


def plant(scene):
    create_signal(scene.owner, text=scene.text, due=date(2999, 1, 1))
    create_signal(scene.owner, text=scene.text)
    add_line(scene.owner, section="explicit", text=scene.text)
    note_conversation(scene.owner.user.personal_space)
