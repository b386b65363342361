import pytest

from memory.conversations.models import Thread
from memory.memories.models import Memory
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn, remember
from tests.fixtures.people import api
from tests.memory.erasure.helpers import MARKER, tables_holding

TITLE = f"Brewing {MARKER}"


@pytest.fixture
def first(owner):
    recorded = learn(owner, f"I prefer {MARKER} tea.")
    say(owner)
    Thread.objects.update(title=TITLE)
    return recorded


def test_deleting_a_round_keeps_the_title_until_its_words_are_erased(owner, first):
    taught = Memory.objects.get()
    assert api(owner).delete(f"/rounds/{first.id}").status_code == 204
    api(owner).post(f"/memories/{remember(owner, 'I ride a bicycle.').id}/erase")
    assert Thread.objects.get().title == TITLE
    api(owner).post(f"/memories/{taught.id}/erase")
    assert (Thread.objects.get().title, tables_holding()) == ("", [])


def test_erasing_what_the_round_taught_takes_the_title(owner, first):
    api(owner).delete(f"/rounds/{first.id}?learned=true")
    assert (Thread.objects.get().title, tables_holding()) == ("", [])
