import pytest

from contexts.curation import pins, sets
from memory.identity.models import Membership, User
from memory.identity.spaces.members import change_role
from memory.identity.spaces.projects import create_project
from memory.memories.models import Memory
from memory.memories.services import create_memory
from memory.notes.models import Note
from memory.notes.services import create_note
from reflection.signals.models import Signal
from reflection.signals.services import create_signal
from tests.fixtures.people import pages, person

NOTES, MEMORIES, PINS = "/admin/memory/note/", "/admin/memory/memory/", "/admin/contexts/placement/"
MEMBERS, SIGNALS = "/admin/memory/membership/", "/admin/reflection/signal/"


@pytest.fixture
def notes(owner):
    return [create_note(owner, title=title, body="Text.", path="old/") for title in ("Plan A", "Plan B", "Other")]


def choose(browser, address, action, rows, **more):
    return browser.post(address, {"action": action, "_selected_action": [row.id for row in rows], "index": 0, **more})


def run(actor, address, action, rows, **data):
    browser = pages(actor)
    return browser.post(choose(browser, address, action, rows).url, data, follow=True)


def stored(column):
    return list(Note.objects.order_by("title").values_list(column, flat=True))


def test_tagging_asks_first_and_changes_only_the_chosen(owner, notes):
    browser = pages(owner)
    form = browser.get(choose(browser, NOTES, "tag", notes[:2]).url).text
    assert ("Plan A" in form, "Chosen: 2" in form, stored("tags")) == (True, True, [[], [], []])
    run(owner, NOTES, "tag", notes[:2], tag="q3")
    assert stored("tags") == [[], ["q3"], ["q3"]]
    run(owner, NOTES, "untag", notes[:1], tag="q3")
    assert stored("tags") == [[], [], ["q3"]]


def test_choosing_all_means_all_that_the_search_left(owner, notes):
    browser = pages(owner)
    form = choose(browser, f"{NOTES}?q=plan", "tag", notes[:1], select_across=1).url
    assert browser.post(form, {"tag": "q3"}).url == f"{NOTES}?q=plan"
    assert stored("tags") == [[], ["q3"], ["q3"]]


def test_a_refused_value_stays_in_the_form(owner, notes):
    page = run(owner, NOTES, "move", notes, path="a/../b")
    assert 'value="a/../b"' in page.text
    assert page.context["form"].errors


def test_moving_keeps_what_is_left_empty(owner, team, notes):
    run(owner, NOTES, "move", notes[:1], space=team.id)
    run(owner, NOTES, "move", notes[1:2], path="new/er")
    run(owner, NOTES, "move", notes[2:], path="/")
    assert stored("path") == ["Other.md", "old/Plan A.md", "new/er/Plan B.md"]
    assert stored("space__slug") == ["personal", "team", "personal"]


def test_only_rows_that_the_actor_may_change_are_changed(owner, teammate, outsider, team, notes):
    shared = create_note(owner, space=team.id, title="Shared", body="Text.")
    change_role(owner, space=team.id, username="teammate", role="reader")
    assert "You may read this, but not change it." in run(teammate, NOTES, "tag", [shared, *notes], tag="x").text
    assert "Plan A" not in run(outsider, NOTES, "tag", notes, tag="x").text
    assert not any(stored("tags"))


def test_the_list_of_pins_says_where_each_loads(owner, team, notes):
    project = create_project(owner, space=team.id, path="site", name="Site")
    inside = create_note(owner, space=team.id, path="site/", title="Inside", body="Text.")
    create_note(owner, space=team.id, title="For nobody", body="Text.", tags=["always-load"])
    run(owner, NOTES, "pin", notes[:2], scope="personal")
    run(owner, NOTES, "pin", [notes[0], inside], scope=project.id)

    def listed(**query):
        return {note.title: note.loads_in for note in pages(owner).get(PINS, query).context["cl"].result_list}

    assert listed() == {"Plan A": ["Personal", "Site"], "Plan B": ["Personal"], "Inside": ["Site"]}
    for scope in ("personal", project.id):
        assert set(listed(scope=scope)) == {pin.title for pin in pins.list_pins(owner, scope=scope)}
    run(owner, PINS, "unpin", notes[:2], scope="personal")
    assert listed() == {"Plan A": ["Site"], "Inside": ["Site"]}


def test_notes_join_a_set_last_and_once(owner, notes):
    made = sets.create_set(owner, name="Set", notes=[notes[1].id])
    run(owner, NOTES, "add_to_set", notes[:2], context_set=made.id)
    entries = sets.get_set(owner, context_set_id=made.id).entries.all()
    assert [entry.note_id for entry in entries] == [notes[1].id, notes[0].id]


def test_memories_are_categorised_pinned_and_shared(owner, team):
    memory = create_memory(owner, text="The office is in Leeds.")
    run(owner, MEMORIES, "categorise", [memory], category="work")
    run(owner, MEMORIES, "pin", [memory], scope="personal")
    run(owner, MEMORIES, "share", [memory], space=team.id)
    assert Memory.objects.get(space=team).category.name == "work"
    assert len(pins.list_pins(owner)) == 1


def test_signals_are_done_or_dismissed(owner):
    signals = [create_signal(owner, text=text) for text in ("Book the hall", "Call Ann", "Pay the rent")]
    choose(pages(owner), SIGNALS, "complete", signals[:1])
    choose(pages(owner), SIGNALS, "dismiss", signals[1:2])
    assert [signal.status for signal in Signal.objects.order_by("text")] == ["done", "dismissed", "open"]


def test_many_people_are_added_changed_and_removed(owner, outsider, team):
    person("ann"), person("bo")
    browser, added = pages(owner), Membership.objects.filter(space=team, user__username__in=["ann", "bo", "outsider"])
    assert ">ann<" not in browser.get(f"{MEMBERS}add/").text
    refused = browser.post(f"{MEMBERS}add/", {"space": team.id, "people": ["ann", "outsider"], "role": "reader"})
    assert ('<option value="ann" selected>' in refused.text, added.count()) == (True, 0)
    browser.post(f"{MEMBERS}add/", {"space": team.id, "people": ["ann", "teammate", "bo"], "role": "reader"})
    run(owner, MEMBERS, "change_role", added.all(), role="writer")
    assert [member.role for member in added.all()] == ["writer", "writer"]
    run(owner, MEMBERS, "remove", added.all())
    assert not added.exists()


def test_the_picker_suggests_only_colleagues(owner, outsider):
    person("Zoë"), person("zoe-left"), person("zoe-rival", tenant="rival")
    User.objects.filter(username="zoe-left").update(is_active=False)

    def suggested(**query):
        return {found["id"] for found in pages(owner).get("/admin/people/suggestions/", query).json()["results"]}

    assert suggested(term="ＺＯＥ") == {"Zoë"}
    assert suggested(term="zoe", deactivated="yes") == {"Zoë", "zoe-left"}
