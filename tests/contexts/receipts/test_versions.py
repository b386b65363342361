import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from contexts.receipts.activity import open_receipts
from contexts.receipts.models import Receipt
from memory.conversations.models import Message
from memory.erasure.services import erase_note
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.notes.services import update_note
from reflection.profile import services as profile
from reflection.reader.tags import Named
from reflection.signals import raising
from reflection.signals import services as signals
from reflection.signals.models import Schedule, Signal, SignalSource
from tests.contexts.helpers import note, start
from tests.fixtures.conversations import say
from tests.fixtures.entities import link
from tests.fixtures.memories import learn, remember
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


def hear(owner, signal, words):
    """Rewords the signal from a round that teaches nothing else, and returns the round."""
    recorded = say(owner, words)
    message = Message.objects.get(round=recorded.id, role="user")
    source = SignalSource(signal=signal, message=message, quote=words, at=message.at)
    raising.mention_again(source, words, Schedule(), is_moved=True)
    return recorded


@pytest.mark.parametrize("how", ["said again", "judged to have moved", "its memory edited"])
def test_a_signal_that_reflection_rewords_shows_the_text_that_was_handed_over(owner, how):
    learn(owner, "I'll have the draft with you by tomorrow.")
    signal, receipt = Signal.objects.get(), start(owner)["receipt"]
    then, old, new = shown(owner, receipt), signal.text, "I'll have the draft with you by tomorrow evening."
    if how == "said again":
        said = Signal(space=signal.space, kind=signal.kind, text=new, due=signal.due, data_source=signal.data_source)
        raising.store(said, SignalSource(quote=new, at=said.at), is_judged=False)
    elif how == "judged to have moved":
        hear(owner, signal, new)
    else:
        update_memory(owner, memory_id=Memory.objects.get().id, text=new)
    assert (Signal.objects.get().text, old in then) == (new, True)
    assert shown(owner, receipt) == then


@pytest.mark.parametrize("is_latest", [False, True])
def test_a_signal_keeps_no_words_of_a_round_that_is_erased(owner, is_latest):
    signal = signals.create_signal(owner, text="Pay.")
    erased = hear(owner, signal, f"Pay {MARKER}.")
    if not is_latest:
        signal = signals.update_signal(owner, signal_id=signal.id, text="Pay them.")
        hear(owner, signal, "Pay up.")
    receipt = start(owner)["receipt"]
    assert api(owner).delete(f"/rounds/{erased.id}?learned=true").status_code == 204
    assert (tables_holding(), shown(owner, receipt)) == ([], [None if is_latest else "Pay up."])


def test_deleting_another_round_keeps_earlier_texts(owner):
    signal, receipt = signals.create_signal(owner, text="Buy clay."), start(owner)["receipt"]
    signals.update_signal(owner, signal_id=signal.id, text="Buy glaze.")
    assert api(owner).delete(f"/rounds/{say(owner).id}?learned=true").status_code == 204
    assert shown(owner, receipt) == ["Buy clay."]


@pytest.mark.parametrize("erased", ["entity", "trash"])
def test_erasing_only_signals_reaches_earlier_texts(owner, erased):
    going, staying = (signals.create_signal(owner, text=text) for text in (f"Pay {MARKER}.", "Call."))
    [entity] = link(going, Named("person", MARKER))
    line = profile.add_line(owner, section="explicit", text=f"Works for {MARKER}")
    for text in (f"Call {MARKER}.", "Call them."):
        signals.update_signal(owner, signal_id=staying.id, text=text)
    profile.edit_line(owner, line_id=line.id, text="Potter")
    if erased == "entity":
        api(owner).post(f"/entities/{entity}/erase", {"memories": True})
    else:
        Signal.objects.filter(id=going.id).update(closed_as="trashed")
        api(owner).post("/trash/erase")
    assert (tables_holding(), Signal.objects.get()) == ([], staying)


def test_an_erasure_rewrites_only_the_rows_that_keep_a_text(owner):
    kept = {"None": [], "Forgotten": [[2, None]], "One": [[1, "A"]], "Later": [[1, None], [3, "A"]]}
    for text, earlier in kept.items():
        Signal.objects.create(space=owner.user.personal_space, text=text, version=4, earlier_texts=earlier)

    def writes_and_locks():
        row = note(owner, "Kiln")
        with CaptureQueriesContext(connection) as queries:
            erase_note(owner, note_id=row.id)
        sent = [query["sql"] for query in queries if '"reflection_signal"' in query["sql"]]
        return sum(sql.startswith("UPDATE") for sql in sent), sum("FOR NO KEY UPDATE" in sql for sql in sent)

    assert [writes_and_locks(), writes_and_locks()] == [(2, 1), (0, 0)]
    forgotten = kept | {"One": [[1, None]], "Later": [[3, None]]}
    assert dict(Signal.objects.values_list("text", "earlier_texts")) == forgotten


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
