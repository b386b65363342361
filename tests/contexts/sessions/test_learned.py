from datetime import timedelta

from memory.memories.categories.services import mute_category
from memory.memories.models import Memory
from reflection.profile.models import ProfileLine
from reflection.profile.services import add_line
from reflection.signals.services import create_signal, dismiss_signal, today
from tests.contexts.helpers import handed, memory, note, start
from tests.fixtures.conversations import say
from tests.fixtures.people import api, pages


def in_profile(actor, text, **fields):
    row = memory(actor, text, **fields)
    ProfileLine.objects.update_or_create(memory=row, defaults={"space": row.space, "section": "explicit", "text": text})
    return row


def test_a_signal_loads_before_the_profile_and_memory_but_is_written_last(owner):
    note(owner, "Rules", pinned=True)
    memory(owner, "The shop has two floors. " * 5)
    add_line(owner, section="preferences", text="Short <answers>.")
    without_signal = start(owner)["text"]
    signal = create_signal(owner, text="The lease ends.", kind="deadline", due=today(owner) + timedelta(days=2))
    reply = start(owner)
    assert [item["kind"] for item in reply["items"]] == ["note", "signal", "profile", "category"]
    assert reply["text"].startswith(without_signal.removesuffix("</context>\n") + "<coming")
    assert f'due="{signal.due}" when="in 2 days"' in reply["text"]
    assert reply["signals"] == api(owner).get("/signals").json()["results"]
    tight = start(owner, max_tokens=reply["tokens"] - 1)["text"]
    assert ("The lease ends." in tight, "two floors" in tight) == (True, False)
    for address in (f"/admin/activity/calls/{reply['receipt']}/", "/admin/context/"):
        assert all(words in pages(owner).get(address).text for words in ("The lease ends.", "Short &"))
    dismiss_signal(owner, signal_id=signal.id)
    assert (start(owner)["text"], start(owner)["signals"]) == (without_signal, [])


def test_a_memory_is_said_once_and_a_mute_takes_its_profile_line(owner):
    learned = in_profile(owner, "I am a potter.", method=Memory.Method.BUILTIN)
    in_profile(owner, "I live in Kyoto.")
    reply = start(owner)
    assert (reply["text"].count("potter"), reply["text"].count("Kyoto")) == (1, 1)
    profile, category = reply["profile"]["memory"]
    assert (profile["kind"], profile["summary"]) == ("profile", "- I am a potter.")
    assert (category["kind"], "Kyoto" in category["summary"]) == ("category", True)
    assert str(learned.id) in api(owner).get(f"/receipts/{reply['receipt']}").text
    mute_category(owner, category_id=learned.category_id)
    assert start(owner)["text"] == handed(owner, "/context", query="potter")["text"] == ""


def test_a_turn_gets_signals_and_the_profile_and_recall_does_not_repeat_them(owner):
    row = in_profile(owner, "I am a potter.")
    say(owner, "I am a potter.", "Good to know.", conversation="earlier")
    create_signal(owner, text="Fire the kiln.", due=today(owner))
    reply = handed(owner, "/context", query="potter")
    assert [item["kind"] for item in reply["items"]][:2] == ["signal", "profile"]
    assert (reply["text"].count("potter"), 'when="today"' in reply["text"]) == (1, True)
    assert str(row.id) in api(owner).get(f"/receipts/{reply['receipt']}").text
