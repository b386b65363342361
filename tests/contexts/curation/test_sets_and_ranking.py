from uuid import uuid4

from contexts.curation.pins import pin_note
from memory.identity.spaces.members import change_role, remove_member
from memory.notes.services import remove_tag, restore_note, trash_note
from tests.contexts.helpers import note, start, titles
from tests.fixtures.people import api


def make_set(actor, *notes, space=None, scope=None):
    response = api(actor).post("/context-sets", {"name": "Set", "space": space, "notes": [row.id for row in notes]})
    assert response.status_code == 201, response.json()
    set_id = response.json()["id"]
    if scope:
        assert attach(actor, set_id, scope) == 200
    return set_id


def attach(actor, set_id, scope, verb="attach"):
    return api(actor).post(f"/context-sets/{set_id}/{verb}", {"scope": scope}).status_code


def rank(actor, *order, scope="personal"):
    return api(actor).put("/ranking", {"scope": scope, "order": order}).status_code


def test_pins_come_before_sets_until_ranked_and_a_note_loads_once_at_its_highest_place(owner):
    one, two, pinned = note(owner, "One"), note(owner, "Two"), note(owner, "Pinned", pinned=True)
    set_id = make_set(owner, two, pinned, one, scope="personal")
    assert titles(owner) == ["Pinned", "Two", "One"]
    assert rank(owner, set_id) == 200
    assert [(item["title"], item["via"]) for item in start(owner)["items"]] == [
        ("Two", "set"),
        ("Pinned", "set"),
        ("One", "set"),
    ]
    assert titles(owner, max_tokens=start(owner)["tokens"] - 1) == ["Two", "Pinned"]
    assert api(owner).get("/ranking", {"scope": "personal"}).json()["order"] == [set_id, str(pinned.id)]
    assert rank(owner, uuid4()) == rank(owner, one.id) == 404


def test_ranking_a_tag_pin_does_not_keep_it_once_the_tag_goes(owner):
    first, second = note(owner, "A", pinned=True), note(owner, "B", pinned=True)
    rank(owner, second.id, first.id)
    assert titles(owner) == ["B", "A"]
    remove_tag(owner, note_id=second.id, tag="always-load")
    assert titles(owner) == ["A"]


def test_an_edit_shows_wherever_the_set_is_attached(owner, teammate, team, site_project):
    one, two = note(owner, "One", space=team.id), note(owner, "Two", space=team.id)
    set_id = make_set(owner, one, space="team", scope=site_project.id)
    assert attach(teammate, set_id, "personal") == attach(teammate, set_id, "personal") == 200
    api(owner).patch(f"/context-sets/{set_id}", {"notes": [two.id, one.id, two.id]})
    assert titles(teammate) == titles(owner, project=site_project.id) == ["Two", "One"]
    assert api(owner).get(f"/context-sets/{set_id}").json()["scopes"] == [str(site_project.id)]
    assert attach(teammate, set_id, "personal", "detach") == 200
    assert titles(teammate) == []
    assert api(owner).delete(f"/context-sets/{set_id}").status_code == 204
    assert titles(owner, project=site_project.id) == []


def test_the_rules_of_attachment(owner, teammate, team, site_project):
    personal, shared = make_set(owner), make_set(owner, note(teammate, "Theirs", space=team.id), space="team")
    assert attach(owner, personal, site_project.id) == 400
    assert attach(teammate, personal, "personal") == 404
    change_role(owner, space=team.id, username="teammate", role="reader")
    assert attach(teammate, shared, site_project.id) == rank(teammate, scope=site_project.id) == 403
    assert api(teammate).patch(f"/context-sets/{shared}", {"name": "Mine"}).status_code == 403
    assert attach(teammate, shared, "personal") == 200
    remove_member(owner, space=team.id, username="teammate")
    assert start(teammate)["items"] == []


def test_what_an_editor_cannot_see_is_neither_shown_nor_lost(owner, teammate, team, site_project):
    secret, binned = note(owner, "Secret"), note(owner, "Binned", space=team.id)
    one, two = note(owner, "One", space=team.id), note(owner, "Two", space=team.id)
    set_id = make_set(owner, one, secret, two, binned, space="team", scope="personal")
    trash_note(owner, note_id=binned.id)
    address = f"/context-sets/{set_id}"
    assert api(teammate).get(address).json()["notes"] == [str(one.id), str(two.id)]
    assert api(teammate).patch(address, {"notes": [secret.id]}).status_code == 404
    api(teammate).patch(address, {"notes": [two.id, one.id]})
    restore_note(owner, note_id=binned.id)
    assert titles(owner) == ["Two", "Secret", "One", "Binned"]

    for row in (one, two, secret):
        pin_note(owner, scope=site_project.id, note=row.id)
    rank(owner, secret.id, one.id, two.id, scope=site_project.id)
    assert rank(teammate, two.id, one.id, scope=site_project.id) == 200
    assert titles(owner, project=site_project.id)[:3] == ["Secret", "Two", "One"]
