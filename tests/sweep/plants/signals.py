from datetime import date

from reflection.signals.services import create_signal

ORDER = 40


def plant(scene):
    create_signal(scene.owner, text=scene.text, due=date(2999, 1, 1))
    create_signal(scene.owner, text=scene.text)
