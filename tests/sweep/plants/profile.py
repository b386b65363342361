from reflection.profile.merging import note_conversation
from reflection.profile.services import add_line

ORDER = 41


def plant(scene):
    add_line(scene.owner, section="explicit", text=scene.text)
    note_conversation(scene.owner.user.personal_space)
