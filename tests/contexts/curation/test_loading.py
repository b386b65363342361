import pytest

from contexts.curation.browsing import list_pinned_notes
from contexts.curation.budgets import set_budget
from contexts.curation.lineup import line_up
from contexts.curation.pins import pin_note
from contexts.curation.ranking import get_ranking, set_ranking
from contexts.curation.reach import who_misses
from contexts.curation.scopes import personal_scope, readable_scope
from contexts.curation.sets import attach_set, create_set
from contexts.sessions import pinned
from contexts.sessions.composing import compose
from memory.identity.spaces.members import add_member
from memory.identity.spaces.projects import create_project, list_projects, unmark_project
from memory.identity.spaces.services import create_space
from memory.notes import loading
from memory.notes.services import list_notes, restore_note, trash_note, update_note
from tests.contexts.helpers import note, start, titles


def loads(actor, row):
    return [loading.in_words(place) for place in loading.places_of_note(actor, note_id=row.id)]


@pytest.mark.parametrize("pinned_now", [True, False])
def test_restoring_a_version_leaves_the_pin_as_it_is(owner, pinned_now):
    row = note(owner, "Rules", "First", pinned=not pinned_now)
    update_note(owner, note_id=row.id, body="Second", tags=["always-load"] if pinned_now else [])
    assert restore_note(owner, note_id=row.id, version=1).body == "First"
    assert titles(owner) == (["Rules"] if pinned_now else [])


def test_a_note_loads_where_a_session_gets_it(owner, teammate, team):
    project = create_project(owner, space=team.id, path="site")
    idle, loose, listed = (
        note(owner, title, space=team.id, pinned=title == "Idle") for title in ("Idle", "Loose", "Listed")
    )
    tagged, binned = note(owner, "Tagged", space=team.id, folder="site/", pinned=True), note(owner, "Bin", pinned=True)
    pin_note(owner, scope="personal", note=loose.id)
    attach_set(
        owner, context_set_id=create_set(owner, name="Kit", notes=[listed.id], space=team.id).id, scope=project.id
    )
    create_set(owner, name="Unattached", notes=[idle.id])
    trash_note(owner, note_id=binned.id)

    assert (loads(owner, idle), loads(owner, binned), loads(teammate, loose)) == ([], [], [])
    assert loads(owner, loose) == ["Loads for you, in every session"]
    assert loads(teammate, tagged) == ["Loads for members of Team, in the project site"]
    assert loads(teammate, listed) == ["Loads for members of Team, in the project site, from the set Kit"]
    for actor in (owner, teammate):
        loading_notes = list_notes(actor).filter(id__in=loading.places_of(actor, list_notes(actor)))
        assert {row.title for row in loading_notes} == set(titles(actor, project=str(project.id)))


def test_the_list_of_pins_a_notes_page_and_the_line_up_agree(owner, teammate, team):
    """The list works out in SQL, so that it can sort and page, what the others do in Python."""
    for label, space in [("Own", None), ("Team", team.id)]:
        for path in ("site", "site/inner", "a_b"):
            project = create_project(owner, space=space, path=path, name=f"{label} {path}")
        for folder in ("", "site/", "site/deep/er/", "site/inner/", "sites/", "x/site/", "a_b/", "axb/"):
            tagged = note(owner, f"{label} tagged", space=space, folder=folder, pinned=True)
        untagged, binned = (note(owner, title, space=space, folder="a_b/", pinned=True) for title in ("Was", "Bin"))
        set_ranking(owner, scope=project.id, order=get_ranking(owner, scope=project.id).order)
        update_note(owner, note_id=untagged.id, tags=[])
        for row in (tagged, binned, note(owner, "Loose", space=space, folder="site/")):
            pin_note(owner, scope=project.id, note=row.id)
        trash_note(owner, note_id=binned.id)
    pin_note(teammate, scope="personal", note=tagged.id)

    for actor, count in [(owner, 16), (teammate, 7)]:
        scopes = {"Personal": "personal"} | {project.name: project.id for project in list_projects(actor)}
        lineups = line_up(actor, [readable_scope(actor, scope) for scope in scopes.values()])
        loaded = {(slot.id, name) for name, slots in zip(scopes, lineups, strict=True) for slot in slots}
        places = loading.places_of(actor, list_notes(actor))
        told = {(id_, each.project.name if each.project else "Personal") for id_ in places for each in places[id_]}
        listed = {(row.id, name) for row in list_pinned_notes(actor) for name in row.loads_in}
        filtered = {(row.id, name) for name in scopes for row in list_pinned_notes(actor, scope=scopes[name])}
        assert loaded == told == listed == filtered
        assert len(loaded) == count


def test_marking_and_unmarking_tell_which_pins_move(owner, team):
    def told(moves):
        return [(move.note.title, move.before_in_words, move.after_in_words) for move in moves]

    everywhere, there, nowhere = (
        "Loads for you, in every session",
        "Loads for you, in the project site",
        "Loads for nobody",
    )
    create_project(owner, path="site/inner")
    for title, folder in [("Style", "site/"), ("Inner", "site/inner/"), ("Other", "sites/")]:
        note(owner, title, folder=folder, pinned=True)
    assert told(loading.moves_if_marked(owner, path="site")) == [("Style", everywhere, there)]
    project = create_project(owner, path="site")
    assert loading.moves_if_marked(owner, path="site") == []
    pin_note(owner, scope=project.id, note=note(owner, "Loose").id)
    assert told(loading.moves_if_unmarked(owner, project=project.id)) == [
        ("Style", there, everywhere),
        ("Loose", there, nowhere),
    ]
    unmark_project(owner, project=project.id)
    assert titles(owner) == ["Style", "Other"]
    note(owner, "Shared", space=team.id, folder="site/", pinned=True)
    assert loading.moves_if_marked(owner, space=team.id, path="site")[0].before is None


def test_a_projects_pins_and_sets_name_the_members_who_miss_them(owner, teammate, team):
    project, leads = create_project(owner, space=team.id, path="site"), create_space(owner, name="Leads")
    private, common, in_set = (
        note(owner, "Private"),
        note(owner, "Common", space=team.id),
        note(owner, "In", space=team.id),
    )
    kit = create_set(owner, name="Kit", notes=[common.id, in_set.id], space=leads.id)
    attach_set(owner, context_set_id=kit.id, scope=project.id)
    for row in (private, common):
        pin_note(owner, scope=project.id, note=row.id)
    scope = readable_scope(owner, project.id)
    slots = line_up(owner, [scope])[0]
    assert who_misses(owner, scope, slots) == {row.id: [teammate.user] for row in (private, kit, in_set)}
    assert titles(teammate, project=str(project.id)) == ["Common"]
    add_member(owner, space=leads.id, username="teammate", role="reader")
    assert list(who_misses(owner, scope, slots)) == [private.id]


def test_a_notes_count_is_the_same_under_any_budget(owner):
    note(owner, "Markup", "<b>a & b</b> " * 60, pinned=True)

    def counted(budget):
        set_budget(owner, scope="personal", tokens=budget)
        [(item, reason)] = compose(owner, personal_scope(owner)).prefix.outcomes
        return item.tokens, reason

    assert counted(100) == (counted(5000)[0], "too_large")


def test_a_session_neither_reads_nor_renders_a_note_that_can_never_fit(owner, monkeypatch):
    note(owner, "Long", "word " * 200, pinned=True)
    note(owner, "Short", "Brief.", pinned=True)
    set_budget(owner, scope="personal", tokens=100)
    bodies, render = [], pinned._note
    monkeypatch.setattr(pinned, "_note", lambda row, doubt: bodies.append(row.body) or render(row, doubt))
    assert [item["reason"] for item in start(owner)["items"]] == ["too_large", None]
    assert [body and body.strip() for body in bodies] == [None, "Brief."]
