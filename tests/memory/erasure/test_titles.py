import pytest

from memory.conversations.models import Message, Thread
from memory.memories.models import Memory
from tests.contexts.helpers import note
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


@pytest.mark.parametrize(
    ("kind", "words", "title", "stays"),
    [
        ("notes", "The budget meeting was long. We had kombucha, and spoke of Lisbon.", "Lisbon budget", True),
        ("notes", "Flights to Lisbon in May", "Flights to Lisbon in May, and hotels", False),
        ("messages", "The budget meeting was long. We had kombucha, and spoke of Lisbon.", "Lisbon budget", True),
        ("memories", "I live at 12 Garnet Street.", "Street food for 12", True),
        ("memories", "I prefer green tea.", "Green energy", True),
        ("memories", "I prefer green tea.", "Tea, green or black", False),
        ("memories", "My dog is called Max.", "A vet for Max", False),
    ],
)
def test_a_title_goes_only_if_it_gives_the_erased_words_away(owner, first, kind, words, title, stays):
    api(owner).delete(f"/rounds/{first.id}")
    thread = Thread.objects.filter(id=Thread.objects.get().id)
    thread.update(title=title)
    if kind == "messages":
        row = Message.objects.get(round=say(owner, words, data_source="other").id, role="user")
    else:
        row = note(owner, "Jottings", words) if kind == "notes" else remember(owner, words)
    assert api(owner).post(f"/{kind}/{row.id}/erase").status_code == 200
    assert thread.get().title == (title if stays else "")
