"""A note's past when it changes space, and overwriting in a shared one."""

import io
import json
from importlib import import_module
from zipfile import ZipFile

import pytest
from django.apps import apps

from memory.erasure import owners
from memory.identity.models import Membership
from memory.identity.spaces.members import add_member
from memory.identity.spaces.services import create_space
from memory.notes import services
from memory.notes.models import Revision
from memory.transfer.exports import writing
from memory.transfer.vaults.importing import import_files
from tests.fixtures.people import agent, api, pages, person

PRIVATE = "Salary: ninety thousand"


@pytest.fixture
def moved(owner, team):
    """Two private versions, and the third in the team."""
    note = services.create_note(owner, body=PRIVATE, path="resigning", title="Resigning", metadata={"to": "rival"})
    services.update_note(owner, note_id=note.id, body="Agenda", path="agenda", title="Agenda", metadata={})
    return services.update_note(owner, note_id=note.id, space="team")


def versions(client, note):
    reply = client.get(f"/notes/{note.id}/revisions")
    return [one["version"] for one in reply.json()["results"]] if reply.status_code == 200 else reply.status_code


def exported(actor):
    with ZipFile(io.BytesIO(b"".join(writing.stream(actor)))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_new_readers_see_nothing_from_before_a_move(moved, owner, teammate, team):
    assert versions(api(teammate), moved) == versions(agent(owner, spaces=[team.id]), moved) == [3]
    assert api(teammate).post(f"/notes/{moved.id}/restore", {"version": 1}).status_code == 404
    page = pages(teammate).get(f"/admin/memory/note/{moved.id}/history/").text
    assert "Agenda" in page
    assert not any(word in page.lower() for word in ("salary", "resigning"))


def test_the_owner_still_reads_restores_and_exports_it(moved, owner):
    assert versions(api(owner), moved) == [3, 2, 1]
    lines = exported(owner)["moved/revision.jsonl"].splitlines()
    assert [json.loads(line)["body"] for line in lines] == [PRIVATE, "Agenda"]
    assert api(owner).post(f"/notes/{moved.id}/restore", {"version": 1}).json()["body"] == PRIVATE


def test_taking_the_note_home_takes_no_private_version_along(moved, owner, teammate):
    services.update_note(teammate, note_id=moved.id, space="personal")
    assert versions(api(teammate), moved) == [4, 3]
    assert PRIVATE not in "".join(exported(teammate).values())
    assert versions(api(owner), moved) == [2, 1]


def test_an_import_does_not_confirm_a_guess_at_a_private_version(moved, teammate):
    guess = f"---\ntitle: Resigning\n---\n{PRIVATE}".encode()
    assert import_files(teammate, space="team", files=[("agenda.md", guess)]).known == 0


def test_moving_back_and_forth(moved, owner, teammate):
    services.update_note(owner, note_id=moved.id, space="personal")
    assert versions(api(teammate), moved) == 404
    services.update_note(owner, note_id=moved.id, space="team")
    assert versions(api(teammate), moved) == [5, 3]


def test_between_shared_spaces_the_past_is_for_those_who_could_read_it(moved, owner, teammate, team):
    newcomer, board = person("newcomer"), create_space(owner, name="Board", slug="board")
    for name in ("newcomer", "teammate"):
        add_member(owner, space=board.id, username=name, role="writer")
    services.update_note(teammate, note_id=moved.id, space="board")
    assert [versions(api(one), moved) for one in (newcomer, teammate, owner)] == [[4], [4, 3], [4, 3, 2, 1]]

    owners.erase_space(team)
    assert [versions(api(one), moved) for one in (newcomer, teammate, owner)] == [[4], [4, 3], [4, 2, 1]]


def test_whoever_took_a_note_home_keeps_its_past_after_leaving(moved, teammate, team):
    services.update_note(teammate, note_id=moved.id, space="personal")
    Membership.objects.filter(space=team, user=teammate.user).delete()
    assert versions(api(teammate), moved) == [4, 3]


def test_erasing_the_owner_takes_the_private_versions(moved, owner):
    owners.erase_user(owner.user)
    assert [one.version for one in Revision.objects.all()] == [3]


def test_an_erased_note_does_not_return_to_the_space_that_it_came_from(moved, owner):
    assert api(owner).post(f"/notes/{moved.id}/erase").status_code == 200
    assert not Revision.objects.exists()
    assert import_files(owner, space=None, files=[("old.md", PRIVATE.encode())]).added == 0


@pytest.mark.parametrize("came_in_an_export", [False, True])
def test_an_upgrade_places_the_versions_of_notes_that_were_moved(moved, owner, teammate, came_in_an_export):
    if came_in_an_export:
        events = apps.get_model("memory", "AuditEvent").objects
        events.filter(target_id=moved.id, space_id=owner.user.personal_space_id).delete()
    services.update_note(teammate, note_id=moved.id, space="personal")
    services.create_note(owner, body="Never moved")
    places = Revision.objects.order_by("id").values_list("space", "kept_in")
    right = list(places)
    assert any(space for space, _kept_in in right)
    Revision.objects.update(space=None, kept_in=None)
    import_module("memory.migrations.0010_place_revisions").place_revisions(apps, None)
    assert list(places.all()) == right


@pytest.mark.parametrize("change", [{"body": "Mine"}, {"body": ""}, {"front_matter": "status: mine"}])
def test_shared_text_is_not_replaced_without_a_version(moved, teammate, change):
    client, address = agent(teammate), f"/notes/{moved.id}"
    reply = client.patch(address, change)
    assert (reply.status_code, "version" in reply.text) == (400, True)
    assert client.patch(address, {"tags": ["tea"]}).json()["body"] == "Agenda"
    assert client.patch(address, change | {"version": 4}).status_code == 200


def test_a_shared_memory_is_not_reworded_without_a_version(owner, team):
    client = api(owner)
    memory = client.post("/memories", {"text": "We ship on Mondays.", "space": "team"}).json()
    address, change = f"/memories/{memory['id']}", {"text": "We ship on Fridays."}
    reply = client.patch(address, change)
    assert (reply.status_code, "version" in reply.text) == (400, True)
    assert client.patch(address, change | {"version": memory["version"]}).json()["text"] == change["text"]


@pytest.mark.parametrize("erased", ["note", "space", "taker"])
def test_nobody_else_can_erase_the_private_versions(moved, owner, teammate, team, erased):
    if erased == "note":
        assert api(teammate).post(f"/notes/{moved.id}/erase").json()["notes"] == 1
    elif erased == "space":
        owners.erase_space(team)
    else:
        services.update_note(teammate, note_id=moved.id, space="personal")
        owners.erase_user(teammate.user)

    (kept,) = services.list_notes(owner, trashed=True)
    assert (kept.space_id, kept.body, versions(api(owner), kept)) == (owner.user.personal_space_id, "Agenda", [2, 1])
    assert api(owner).post(f"/notes/{kept.id}/restore", {"version": 1}).json()["body"] == PRIVATE
