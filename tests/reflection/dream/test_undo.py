import pytest

from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.search.services import search
from reflection.dream.services import undo_dream
from tests.fixtures.memories import texts
from tests.fixtures.people import api
from tests.reflection.dream.helpers import FALCON, decide, dream, results, stages


@pytest.mark.parametrize("edited", [False, True])
def test_undo_brings_back_the_originals_of_a_trashed_merge(owner, edited):
    sources, run = decide(owner, *FALCON), dream(owner)
    if edited:
        update_memory(owner, memory_id=results().get().id, text="Falcon gets posters and a host.")
    api(owner).delete(f"/memories/{results().get().id}")
    assert texts() == []
    undo_dream(owner, dream_id=run.id)
    assert (texts(), stages(*sources)) == (sorted(FALCON), [Memory.Stage.ACTIVE] * 3)
    assert sources[0].id in [hit.id for hit in search(owner, query="posters")]


def test_an_original_that_was_trashed_by_itself_stays_there(owner):
    sources, run = decide(owner, *FALCON), dream(owner)
    api(owner).delete(f"/memories/{sources[0].id}")
    api(owner).delete(f"/memories/{results().get().id}")
    undo_dream(owner, dream_id=run.id)
    assert (texts(), texts("trashed")) == (sorted(FALCON[1:]), [FALCON[0]])
