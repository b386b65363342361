from memory.jobs import runner
from memory.memories.services import create_memory
from reflection.dream.services import start_dream
from reflection.lifecycle.thresholds import set_thresholds

ORDER = 35


def plant(scene):
    for space in (scene.owner.user.personal_space_id, scene.space.id):
        for plan in ("needs a banner", "opens with music"):
            create_memory(scene.owner, text=f"The Falcon launch {plan}: {scene.text}", kind="decision", space=space)
        set_thresholds(scene.owner, space=space, memory_budget=4000)
        start_dream(scene.owner, space=space)
        runner.run_unit_to_end("consolidate", space)
