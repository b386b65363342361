from contexts.receipts.activity import open_receipts
from contexts.receipts.models import Receipt
from memory.memories.services import update_memory
from memory.notes.services import update_note
from reflection.profile import services as profile
from reflection.signals import services as signals
from reflection.signals.models import Signal
from tests.contexts.helpers import note, start
from tests.fixtures.memories import remember
from tests.fixtures.people import api, pages
from tests.memory.erasure.helpers import MARKER, tables_holding
from tests.support.upgrades import migrate_data


def shown(actor, receipt):
    return [item.text for item in open_receipts(actor, Receipt.objects.filter(id=receipt))[0].items]


def test_each_kind_shows_the_text_that_was_handed_over(owner):
    row = note(owner, "Kiln", "The kiln is <hot>.", pinned=True)
    taste = remember(owner, "I prefer green tea.", kind="preference")
    fact = remember(owner, "The kiln holds 40 pots.", kind="fact")
    line = profile.add_line(owner, section="explicit", text="Potter")
    signal = signals.create_signal(owner, text="Buy clay.")
    receipt = start(owner)["receipt"]
    then = shown(owner, receipt)
    assert {"Kiln", taste.text, fact.text, "Potter", "Buy clay."} <= set(then)

    update_note(owner, note_id=row.id, title="Oven", body="It is cold.")
    update_memory(owner, memory_id=taste.id, text="I prefer black tea.")
    update_memory(owner, memory_id=fact.id, text="The kiln holds 60 pots.")
    profile.edit_line(owner, line_id=line.id, text="Painter")
    signals.update_signal(owner, signal_id=signal.id, text="Buy glaze.")
    second = start(owner)["receipt"]
    signals.update_signal(owner, signal_id=signal.id, text="Buy wood.")
    assert shown(owner, receipt) == then
    assert "Buy glaze." in shown(owner, second)
    page = pages(owner).get(f"/admin/activity/calls/{receipt}/").text
    assert ("The kiln is &lt;hot&gt;." in page, "Oven" in page) == (True, False)


def test_an_erasure_reaches_earlier_texts(owner):
    words = f"I owe {MARKER} Bank money."
    memory, signal = remember(owner, words), signals.create_signal(owner, text="Pay.")
    line = profile.add_line(owner, section="explicit", text=words)
    signals.update_signal(owner, signal_id=signal.id, text=words)
    receipt = start(owner)["receipt"]
    signals.update_signal(owner, signal_id=signal.id, text="Pay up.")
    profile.edit_line(owner, line_id=line.id, text="Potter")
    api(owner).post(f"/memories/{memory.id}/erase")
    assert tables_holding() == []
    page = pages(owner).get(f"/admin/activity/calls/{receipt}/").text
    assert (page.count("is no longer kept"), "Pay up." in page) == (2, False)


def test_todays_text_never_stands_in_for_one_from_before_the_upgrade(owner):
    signals.create_signal(owner, text="Buy clay.")
    receipt = start(owner)["receipt"]
    Signal.objects.update(text="Buy glaze.", version=2)
    migrate_data("reflection", "0009_earlier_texts")
    assert (shown(owner, receipt), shown(owner, start(owner)["receipt"])) == ([None], ["Buy glaze."])


def test_only_the_latest_texts_are_kept():
    signal = Signal()
    for version in range(1, 31):
        signal.keep_earlier_text(version, f"Text {version}")
    texts = [signal.text_at(version, current="Now") for version in (1, 10, 11, 30, 31)]
    assert texts == [None, None, "Text 11", "Text 30", "Now"]
