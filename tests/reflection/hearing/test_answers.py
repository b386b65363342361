import pytest

from memory.conversations.models import Message
from memory.erasure.services import erase_memory, erase_message
from memory.memories.models import Memory
from tests.fixtures.conversations import say
from tests.fixtures.memories import texts
from tests.reflection.hearing.helpers import tell

CITY = "Which city are you in?"


@pytest.mark.parametrize(
    ("asked", "answer", "kind"),
    [
        (CITY, "Lisbon", "fact"),
        ("Shall we go with Postgres?", "Yes, go with that", "decision"),
        ("你做什么工作？", "会计", "fact"),
        ("猫ちゃんのお名前は？", "タマです", "fact"),
    ],
)
def test_an_answer_is_kept_with_its_question(owner, asked, answer, kind):
    tell(owner, answer, 1, asked=asked)
    memory = Memory.objects.get()
    assert (memory.text, memory.kind, memory.status) == (f"{asked} — {answer}", kind, "accepted")
    assert [(each.quote, each.is_context) for each in memory.sources.all()] == [(asked, True), (answer, False)]


def test_an_answer_is_ended_like_any_memory(owner):
    tell(owner, "Lisbon", 1, asked=CITY)
    tell(owner, "We moved to Porto last month.", 5)
    assert texts() == ["We moved to Porto last month."]


@pytest.mark.parametrize("erased", [CITY, "Lisbon"])
def test_an_answer_goes_with_either_message(owner, erased):
    tell(owner, "Lisbon", 1, asked=CITY)
    erase_message(owner, message_id=Message.objects.get(content=erased).id)
    assert not Memory.objects.exists()


def test_erasing_a_yes_leaves_every_other_yes(owner):
    tell(owner, "Yes, go with that", 1, asked="Shall we go with Postgres?")
    other = say(owner, "Yes, go with that", "Done.", conversation="another")
    erase_memory(owner, memory_id=Memory.objects.get().id)
    assert Message.objects.get(round=other.id, role="user").content == "Yes, go with that"
