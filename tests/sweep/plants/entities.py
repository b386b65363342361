from memory.memories.services import create_memory
from reflection.entities.services import update_entity
from reflection.reader.tags import Named
from reflection.signals.services import create_signal
from tests.fixtures.entities import fill_field, link

ORDER = 42


def plant(scene):
    named = Named("place", scene.text)
    link(create_signal(scene.owner, text=f"Visit {scene.text}."), named)
    for space in (scene.space.id, None):
        event = create_memory(scene.owner, text=f"Painted {scene.text}.", kind="event", space=space)
        [entity] = link(event, named)
        update_entity(scene.owner, entity_id=entity, name=f"Old {scene.text}", aliases=[f"Big {scene.text}"])
    fill_field(create_memory(scene.owner, text=f"I live in {scene.text}."), home=scene.text)
