"""What can never fit stops nothing else, and whatever is cut says so."""

from datetime import timedelta
from xml.etree import ElementTree

import pytest

from contexts.curation import budgets
from memory.conversations.models import Message
from memory.memories.categories.services import mute_category
from memory.memories.models import MemorySource
from memory.notes.models import Note
from reflection.profile.services import add_line
from reflection.signals.models import Signal, SignalSource
from reflection.signals.services import create_signal, today
from tests.contexts.helpers import handed, memory, note, start, titles
from tests.fixtures.conversations import say
from tests.fixtures.people import api, pages


def notice(reply):
    return ElementTree.fromstring(reply["text"]).find("left-out")


def signals(actor, count, text="Pay invoice {}."):
    return [create_signal(actor, text=text.format(number), due=today(actor) + timedelta(1)) for number in range(count)]


@pytest.mark.parametrize(("words", "body"), [(30_000, {}), (3000, {"max_tokens": 2400})])
def test_a_pin_that_can_never_fit_is_skipped_and_named(owner, words, body):
    huge = note(owner, "A <huge> one", "word " * words, pinned=True)
    note(owner, "Rules", pinned=True)
    memory(owner, "The shop has two floors.")
    reply = start(owner, **body)
    listed = [(item["title"], item["reason"]) for item in reply["items"]]
    assert (listed, reply["truncated"]) == ([(huge.title, "too_large"), ("Rules", None), ("Facts", None)], True)
    assert [(each.get("title"), each.get("id")) for each in notice(reply)] == [(huge.title, str(huge.id))]
    page = pages(owner).get("/admin/context/", body).text
    assert ("Skipped" in page, "The budget runs out here" in page) == (True, False)


def test_wrappers_count_towards_what_can_never_fit(owner):
    note(owner, "A", "word " * 200, pinned=True)
    alone = start(owner)["tokens"]
    note(owner, "B", pinned=True)
    assert (titles(owner, max_tokens=alone), titles(owner, max_tokens=alone - 1)) == (["A"], ["B"])


def test_a_category_that_can_never_fit_stops_no_other(owner):
    memory(owner, "茶馆有两层楼。" * 200, "A")
    memory(owner, "We close on Mondays.", "B")
    assert titles(owner, max_tokens=500) == ["B"]


@pytest.mark.parametrize("max_tokens", [200, 600, 2400])
def test_pins_leave_due_signals_a_share_and_the_text_counts_the_rest(owner, max_tokens):
    for number in range(60):
        note(owner, f"Pin {number:02}", "word " * 25, pinned=True)
    signals(owner, 12)
    reply = start(owner, max_tokens=max_tokens)
    assert 0 < len(reply["signals"]) <= 6
    assert "Pin 00" in reply["text"]
    assert int(notice(reply).get("signals")) == reply["left_out"]["signals"] == 12 - len(reply["signals"])


def test_signals_keep_a_place_under_the_limit_on_items_and_a_pin_that_needs_their_share_is_skipped(owner):
    note(owner, "A", "word " * 400, pinned=True)
    alone = start(owner)["tokens"]
    for title in "BCD":
        note(owner, title, pinned=True)
    signals(owner, 1)
    budgets.set_budget(owner, scope="personal", tokens=alone, items=3)
    assert titles(owner) == ["B", "C", "Pay invoice 0."]


def test_a_turn_keeps_signals_beside_a_long_one_and_in_a_small_budget(owner):
    create_signal(owner, text="窑" * 2000, due=today(owner))
    signals(owner, 1)
    add_line(owner, section="explicit", text="I am a potter.")
    reply = handed(owner, "/context", query="kiln")
    assert [item["kind"] for item in reply["items"]] == ["signal", "profile"]
    assert (reply["truncated"], notice(reply).get("signals")) == (True, "1")
    assert "Pay invoice 0." in handed(owner, "/context", query="kiln", max_tokens=150)["text"]


def test_signals_and_profile_lines_past_their_caps_are_counted(owner):
    signals(owner, 23)
    for number in range(27):
        add_line(owner, section="preferences", text=f"Likes tea {number}.")
    session, turn = start(owner), handed(owner, "/context", query="kiln", max_tokens=9000)
    for reply in (session, turn):
        assert (reply["truncated"], reply["left_out"]["signals"], reply["left_out"]["profile"]) == (True, 3, 2)
        assert (notice(reply).get("signals"), notice(reply).get("profile")) == ("3", "2")
    assert [item["reason"] for item in session["items"]].count("item_limit") == 3


@pytest.mark.parametrize(("count", "words"), [(105, 0), (30, 60)])
def test_a_cut_summary_says_how_many_it_lacks(owner, count, words):
    for number in range(count):
        memory(owner, f"N{number}{' word' * words}.")
    reply = start(owner)
    [category] = api(owner).get("/categories").json()["results"]
    *lines, last = category["summary"].splitlines()
    assert last == f"… and {count - len(lines)} more"
    assert (category["summary"] in reply["text"], len(category["summary"]) <= 4000) == (True, True)
    assert (reply["truncated"], reply["left_out"]["memories"]) == (True, count - len(lines))


def test_a_projects_cut_lists_give_their_true_sizes(owner, team, site_project):
    assert not start(owner, project=site_project.id)["project"]["truncated"]
    Note.objects.bulk_create(Note(space=team, path=f"site/{n}.md", title="N", tags=[f"t{n}"]) for n in range(203))
    project = start(owner, project=site_project.id)["project"]
    assert [project[name] for name in ("truncated", "note_count", "delta_count", "tag_count")] == [True, 203, 203, 203]


@pytest.mark.parametrize("rounds_expired", [False, True])
def test_withheld_signals_hide_no_later_one(owner, rounds_expired):
    say(owner)
    said = Message.objects.first()
    muted = memory(owner, said.content, said_in=said)
    mute_category(owner, category_id=muted.category_id)
    hidden = Signal.objects.bulk_create(Signal(space=said.space, text="Hush.", due=today(owner)) for _ in range(205))
    SignalSource.objects.bulk_create(
        SignalSource(signal=s, message=said, quote=said.content, at=said.at) for s in hidden
    )
    if rounds_expired:
        for model in (SignalSource, MemorySource):
            model.objects.update(message=None)
    signals(owner, 1)
    reply = start(owner)
    assert ([signal["text"] for signal in reply["signals"]], reply["truncated"]) == (["Pay invoice 0."], False)


def test_the_agenda_says_when_a_group_is_cut(owner):
    Signal.objects.bulk_create(Signal(space_id=owner.user.personal_space_id, text="Soon.") for _ in range(102))
    assert "And 2 more" in pages(owner).get("/admin/agenda/").text


def test_recall_says_when_a_hit_did_not_fit(owner):
    for number in range(9):
        memory(owner, f"The kiln has shelf {number}.")
    cut = [handed(owner, "/recall", query="kiln", max_tokens=tokens)["truncated"] for tokens in (80, 4000)]
    assert cut == [True, False]
