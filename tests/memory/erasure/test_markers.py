"""After each kind of erasure, a marker that was summarised, reflected on and dreamt of is nowhere."""

import pytest
from axes.models import AccessAttempt
from django.db import transaction
from oauth2_provider import models as oauth

from memory.memories.models import Memory
from memory.memories.sharing import share_memory
from memory.notes.services import create_note, update_note
from memory.rounds.models import Message, Stream
from tests.fixtures.people import api, person
from tests.memory.erasure.helpers import MARKER, OTHERS, SECRET, live_through, stored_bytes, tables_holding
from tests.memory.imports.helpers import imported
from tests.memory.imports.samples import lines, said


def test_each_erasure_takes_the_marker_out_of_every_table(owner):
    lived = live_through(owner)
    stream = Stream.objects.get()
    assert {"memory_round", "memory_passage", "memory_storedreply", "contexts_receipt"} <= set(tables_holding())
    requests = {
        "memory": ("post", f"/memories/{lived.memory.id}/erase"),
        "result": ("post", f"/memories/{lived.result.id}/erase"),
        "message": ("post", f"/messages/{lived.message.id}/erase"),
        "round": ("delete", f"/rounds/{lived.message.round_id}?learned=true"),
        "stream": ("post", f"/streams/{stream.id}/erase?learned=true"),
        "clear": ("delete", "/chat/sessions?learned=true"),
        "user": ("post", f"/users/{owner.user.id}/erase"),
    }
    left = {}
    for kind, (method, path) in requests.items():
        with transaction.atomic():
            assert getattr(api(owner), method)(path).status_code in (200, 204), kind
            left[kind] = tables_holding()
            transaction.set_rollback(True)
    assert left == {kind: [] for kind in requests}


def test_no_dump_or_file_holds_an_erased_memory_and_the_rest_is_dreamt_anew(transactional_db):
    owner = person("owner")
    lived = live_through(owner)
    assert MARKER.lower().encode() in stored_bytes()

    api(owner).post(f"/memories/{lived.memory.id}/erase")

    assert MARKER.lower().encode() not in stored_bytes()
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
    imported(owner, lines(said(SECRET, "talk")), space=team.id)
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
