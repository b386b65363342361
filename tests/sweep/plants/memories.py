from memory.memories.services import create_memory
from memory.memories.sharing import share_memory, start_sharing

ORDER = 30


def plant(scene):
    text = scene.text
    memory = create_memory(scene.owner, text=text, category=text, data_source=text, metadata={"note": text})
    share_memory(scene.owner, memory_id=memory.id, project=scene.project.id)
    start_sharing(scene.owner, project=scene.project.id)
