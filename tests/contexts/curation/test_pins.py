from django.urls import reverse

from memory.identity.models import AuditEvent
from memory.identity.spaces.members import change_role
from memory.notes.services import get_note, update_note
from tests.contexts.helpers import memory, note, start, titles
from tests.fixtures.people import agent, api, pages


def pin(actor, row, scope="personal"):
    response = api(actor).post("/pins", {"scope": scope, "note": row.id})
    assert response.status_code == 201, response.json()
    return response.json()


def test_a_note_at_home_is_pinned_by_its_tag_and_any_other_loosely(owner, team, site_project):
    own, shared = note(owner, "Own"), note(owner, "Shared", folder="site/", space=team.id)
    made = [pin(owner, own), pin(owner, shared), pin(owner, shared, site_project.id), pin(owner, own, site_project.id)]
    assert [entry["via"] for entry in made] == ["tag", "pin", "tag", "pin"]
    assert get_note(owner, note_id=own.id).tags == ["always-load"]
    assert [pin(owner, own), pin(owner, shared)] == made[:2] == api(owner).get("/pins").json()["results"]
    assert titles(owner, project=site_project.id) == ["Shared", "Own"]
    for entry in made:
        assert api(owner).delete(f"/pins/{entry['id']}").status_code == 204
        assert api(owner).delete(f"/pins/{entry['id']}").status_code == 404
    assert titles(owner, project=site_project.id) == []
    assert get_note(owner, note_id=own.id).tags == []
    assert AuditEvent.objects.filter(action="pin.delete").count() == 4


def test_a_private_note_pinned_to_a_project_is_absent_for_teammates(owner, teammate, site_project):
    pin(owner, note(owner, "Secret"), site_project.id)
    assert "Secret" not in str(start(teammate, project=site_project.id))
    assert api(teammate).get("/pins", {"scope": site_project.id}).json()["results"] == []


def test_only_a_writer_of_the_scope_pins_and_only_what_they_may_read(owner, teammate, outsider, team, site_project):
    shared, private = note(owner, "Shared", space=team.id), note(owner, "Private")
    loose = pin(owner, shared, site_project.id)
    change_role(owner, space=team.id, username="teammate", role="reader")
    request = {"scope": site_project.id, "note": shared.id}
    assert api(teammate).post("/pins", request).status_code == 403
    assert api(teammate).delete(f"/pins/{loose['id']}").status_code == 403
    assert agent(owner, "read").post("/pins", request).status_code == 403
    assert api(outsider).post("/pins", request).status_code == 404
    assert api(teammate).post("/pins", {"scope": "personal", "note": private.id}).status_code == 404
    assert pin(teammate, shared)["via"] == "pin"


def test_one_unpin_is_enough_for_a_note_that_is_pinned_both_ways(owner, team, site_project):
    row = note(owner, "Moved", space=team.id)
    loose = pin(owner, row, site_project.id)
    update_note(owner, note_id=row.id, path="site/", tags=["always-load"])
    api(owner).delete(f"/pins/{loose['id']}")
    assert titles(owner, project=site_project.id) == []


def test_a_pinned_memory_stays_private_unless_a_project_is_named(owner, teammate, site_project):
    row = memory(owner, "We chose Zanzibar.", project=site_project)
    assert api(owner).post(f"/memories/{row.id}/pin").json()["scope"] == "personal"
    assert "?scope=personal" in pages(owner).post(reverse("admin:pin_memory", args=[row.id])).url
    assert "Zanzibar" not in str(start(teammate, project=site_project.id))
    pages(owner).post(reverse("admin:pin_memory", args=[row.id]), {"scope": site_project.id})
    assert "Zanzibar" in str(start(teammate, project=site_project.id))


def test_a_memory_becomes_a_pinned_note_of_its_project_once(owner, teammate, team, site_project):
    row = memory(owner, "We chose PostgreSQL.", space=team.id, project=site_project)
    first, second = (api(owner).post(f"/memories/{row.id}/pin", {"scope": site_project.id}) for _click in range(2))
    assert (first.status_code, first.json()) == (201, second.json())
    assert start(teammate, project=site_project.id)["project"]["always_load"][0]["body"] == "We chose PostgreSQL."
    waiting = memory(owner, "Unsure.", status="pending")
    assert api(owner).post(f"/memories/{waiting.id}/pin").status_code == 409
