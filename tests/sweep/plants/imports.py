from memory.transfer.imports import writers
from memory.transfer.uploads.records import Said
from tests.memory.transfer.imports.helpers import imported, start
from tests.memory.transfer.imports.samples import lines, said

ORDER = 25


def plant(scene):
    data = lines(said(scene.text, scene.text, speaker=scene.text), said(scene.text, at=scene.text))
    for space in (None, scene.space.id):
        imported(scene.owner, data, scene.text, space=space, me=scene.text)
        # One that is midway, and so still holds its file.
        running = start(scene.owner, data, scene.text, space=space)
        writers.write_messages(
            scene.owner, running, [Said("", scene.text, {"role": "user", "content": scene.text, "id": ""})]
        )
