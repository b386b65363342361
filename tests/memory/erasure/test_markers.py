"""After each kind of erasure, a marker that was summarised, reflected on and dreamt of is nowhere."""

import pytest
from axes.models import AccessAttempt
from oauth2_provider import models as oauth

from memory.conversations.models import Message
from memory.identity.access import Actor
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.spaces.services import create_space
from memory.memories.models import Memory
from memory.memories.sharing import share_memory
from memory.notes.services import create_note, update_note
from tests.fixtures.people import Api, api, person
from tests.memory.erasure.helpers import (
    MARKER,
    OTHERS,
    live_through,
    reflect_and_dream,
    secret,
    stored_bytes,
    tables_holding,
)
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines, said


def alone(kind, **options):
    """Each in a tenant of their own, so that one erasure can't do another's work."""
    return person(kind, tenant=kind, **options)


def own_erasure(kind):
    owner = alone(kind)
    lived = live_through(owner, MARKER + kind)
    method, path = {
        "memory": ("post", f"/memories/{lived.memory.id}/erase"),
        "result": ("post", f"/memories/{lived.result.id}/erase"),
        "entity": ("post", f"/entities/{lived.memory.about[0]}/erase"),
        "message": ("post", f"/messages/{lived.message.id}/erase"),
        "round": ("delete", f"/rounds/{lived.message.round_id}?learned=true"),
        "stream": ("post", f"/streams/{lived.message.thread.stream_id}/erase?learned=true"),
        "clear": ("delete", "/chat/sessions?learned=true"),
        "user": ("post", f"/users/{owner.user.id}/erase"),
    }[kind]
    return api(owner), method, path, *([{"memories": True}] if kind == "entity" else [])


def trash_erasure(kind):
    owner = alone(kind)
    client = api(owner)
    client.delete(f"/memories/{live_through(owner, MARKER + kind).memory.id}")
    return client, "post", "/trash/erase"


def note_erasure(kind):
    """A note that was saved from the round outlives a clear."""
    owner = alone(kind)
    client, message = api(owner), live_through(owner, MARKER + kind).message
    note = client.post(f"/rounds/{message.round_id}/note").json()
    client.delete("/chat/sessions?learned=true")
    client.post("/recall", {"query": f"What about the {MARKER}{kind} posters?"})
    return client, "post", f"/notes/{note['id']}/erase"


def space_erasure(kind):
    owner = alone(kind)
    space = create_space(owner, name="Team", slug="team")
    imported(owner, lines(*map(said, [secret(MARKER + kind), *OTHERS])), space=space.id)
    reflect_and_dream(owner, api(owner), MARKER + kind, space.id)
    return api(owner), "delete", f"/spaces/{space.id}"


def application_erasure(kind):
    admin = alone(kind, tenant_admin=True)
    application = create_application(admin, name="Bot")
    key = create_key(admin, name="Bot", scope="delegate", application=application.id)
    client = Api(key.secret, {"Daybook-User": "ann"})
    client.get("/me")
    live_through(Actor(application.users.get()), MARKER + kind, client)
    return api(admin), "delete", f"/applications/{application.id}"


def test_after_each_kind_of_erasure_no_dump_or_file_holds_the_marker(transactional_db):
    scenes = dict.fromkeys(["memory", "result", "entity", "message", "round", "stream", "clear", "user"], own_erasure)
    scenes |= {"trash": trash_erasure, "note": note_erasure, "space": space_erasure, "application": application_erasure}
    requests = {kind: scene(kind) for kind, scene in scenes.items()}

    def kinds_stored():
        stored = stored_bytes()
        return [kind for kind in scenes if f"{MARKER}{kind}".lower().encode() in stored]

    assert {"memory_round", "memory_passage", "memory_storedreply", "contexts_receipt"} <= set(tables_holding())
    assert {"memory_episode", "memory_episodesource"} <= set(tables_holding())
    assert {"reflection_entity", "reflection_mention", "reflection_fieldvalue"} <= set(tables_holding())
    assert kinds_stored() == list(scenes)
    for kind, (client, method, path, *body) in requests.items():
        assert getattr(client, method)(path, *body).status_code in (200, 204), kind
    assert (kinds_stored(), tables_holding()) == ([], [])


def test_what_was_dreamt_with_an_erased_memory_is_dreamt_anew(owner):
    lived = live_through(owner)
    api(owner).post(f"/memories/{lived.memory.id}/erase")
    assert Message.objects.get(id=lived.message.id).content == "[erased]"
    assert "Pier 9" in Memory.objects.get(method="dream").text
    assert set(OTHERS) <= set(Message.objects.values_list("content", flat=True))


def test_a_note_goes_with_its_revisions_its_file_name_and_the_queries_that_found_it(owner):
    imported(owner, f"The code is {MARKER}.".encode(), name=f"{MARKER}.md")
    client = api(owner)
    note = client.get("/notes").json()["results"][0]
    client.post("/recall", {"query": f"is the code {MARKER} or not"})
    update_note(owner, note_id=note["id"], body="Nothing here now.", version=1)

    assert client.post(f"/notes/{note['id']}/erase").json()["notes"] == 1
    assert tables_holding() == []
    assert imported(owner, f"The code is {MARKER}.".encode(), name="again.md").notes == 0


def test_a_space_goes_whole_without_its_rows_being_read(owner, teammate, team, monkeypatch):
    create_note(owner, space=team.id, body=f"The plan is {MARKER}.")
    imported(owner, lines(said(secret(), "talk")), space=team.id)
    api(teammate).post("/recall", {"query": f"{MARKER} plan"})
    counts = api(owner).get(f"/spaces/{team.id}/erasure").json()
    assert (counts["notes"], counts["messages"]) == (1, 1)
    monkeypatch.setattr(Message, "from_db", lambda *arguments: pytest.fail("A message was read."))

    assert api(owner).delete(f"/spaces/{team.id}").status_code == 204
    assert tables_holding() == []


def test_an_erased_person_leaves_their_shared_writing_but_not_their_name(owner, team, tenant_admin):
    leaver = person(MARKER)
    api(owner).post(f"/spaces/{team.id}/members", {"username": MARKER, "role": "writer"})
    note = create_note(leaver, space=team.id, body="Steep for three minutes.")
    talk = lines(said("We decided to open on Sundays.", "talk", speaker=f"{MARKER} Lee"))
    imported(leaver, talk, space=team.id, me=f"{MARKER} Lee")
    own = api(leaver).post("/memories", {"text": "The kettle is descaled monthly."}).json()
    copy = share_memory(leaver, memory_id=own["id"], space=team.id)
    AccessAttempt.objects.create(username=MARKER, ip_address="127.0.0.1", failures_since_start=1)
    oauth.AccessToken.objects.create(user=leaver.user, token="t", expires="2999-01-01T00:00Z")
    old_client = api(leaver)

    assert api(tenant_admin).post(f"/users/{leaver.user.id}/erase").status_code == 200

    assert tables_holding() == []
    assert not oauth.AccessToken.objects.exists()
    assert api(owner).get(f"/notes/{note.id}").json()["body"] == "Steep for three minutes."
    assert api(owner).get(f"/memories/{copy.id}").json()["author"] is None
    again = api(person(MARKER))
    assert [again.get(path).json()["results"] for path in ("/notes", "/memories", "/streams")] == [[], [], []]
    assert old_client.get("/me").status_code == 401
