"""Edits, doubts and closing words survive an export."""

from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.signals import raising
from reflection.signals.models import Signal, SignalSource
from reflection.signals.services import create_signal
from tests.fixtures.changes import doubt, hear
from tests.fixtures.memories import day, texts
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported


def test_words_that_an_edit_replaced_are_not_learned_again(owner, outsider):
    memory = hear(owner, "My dog is called Biscuit.", 1)
    update_memory(owner, memory_id=memory.id, text="My dog is called Waffles.")
    imported(outsider, export(owner))
    assert hear(outsider, "My dog is called Biscuit.", 5) is None
    assert texts(space=outsider.user.personal_space) == ["My dog is called Waffles."]


def test_doubts_questions_and_closing_words_come_back(owner, outsider):
    old = hear(owner, "I work at Acme.", 1)
    doubt(old, by=hear(owner, "Yes", 5, question="Did you resign?", text="Did you resign? Yes", status="pending"))
    signal = create_signal(owner, text="Fly to Chicago.")
    raising.close(SignalSource(signal=signal, quote="The trip is off.", at=day(6)), Signal.Status.CANCELLED)
    assert imported(outsider, export(owner)).errors == []

    space = outsider.user.personal_space
    copy, signal = Memory.objects.get(space=space, text=old.text), Signal.objects.get(space=space)
    assert (copy.doubt, copy.doubted_by.space) == (0.3, space)
    sources = {source.quote: source.is_context for source in copy.doubted_by.sources.all()}
    assert sources == {"Did you resign?": True, "Yes": False}
    assert (signal.status, signal.closed_by.quote, len(signal.mentions)) == ("cancelled", "The trip is off.", 1)
