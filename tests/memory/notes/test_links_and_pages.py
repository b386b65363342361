import re

from django.urls import reverse

from memory.identity.spaces.members import change_role
from memory.notes import links, services
from memory.notes.models import Note
from tests.fixtures.people import api, pages
from tests.support.forms import open_form

LIST = "/admin/memory/note/"


def address(name, note):
    return reverse(f"admin:{name}", args=[note.id])


def submit(client, url, form, **changes):
    """As a browser does: every field, with CRLF line breaks."""
    fields = {field.name: str(field.value() or "") for field in form} | changes
    return client.post(url, {name: re.sub("\r?\n", "\r\n", value) for name, value in fields.items()})


def test_links_resolve_to_the_nearest_note_of_the_same_space(owner, teammate, team, django_assert_max_num_queries):
    source = services.create_note(owner, path="a/source", body="[[tea]] [[Green]] [[gone]] [[shared]] [[source]]")
    near = services.create_note(owner, path="a/Tea", body="")
    far = services.create_note(owner, path="Tea", body="")
    aliased = services.create_note(owner, path="sencha", body="---\naliases: [green]\n---\n")
    services.trash_note(owner, note_id=services.create_note(owner, path="gone", body="[[source]]").id)
    services.create_note(owner, space="team", path="shared", body="[[source]]")

    reply = api(owner).get(f"/notes/{source.id}/links").json()
    assert [note["path"] for note in reply["links"]] == ["a/Tea.md", "sencha.md", "a/source.md"]
    assert (reply["unresolved"], reply["backlinks"]) == (["gone", "shared"], [])
    with django_assert_max_num_queries(4):
        found = links.neighbours(owner, note_ids=[source.id, near.id, far.id])
    assert found == {source.id: [near, aliased], near.id: [source], far.id: []}
    assert links.neighbours(teammate, note_ids=[source.id]) == {}


def test_a_note_page_links_both_ways(owner):
    tea = services.create_note(owner, title="Tea", body="**Hot**")
    menu = services.create_note(owner, title="Menu", body='---\nof: "[[Tea]]"\n---\nSee [[tea|this]].')
    client = pages(owner)
    assert client.get(address("note", menu)).text.count(f'href="{address("note", tea)}"') == 2
    page = client.get(address("note", tea)).text
    assert "<strong>Hot</strong>" in page
    assert address("note", menu) in page


def test_writing_and_editing(owner):
    client, url = pages(owner), reverse("admin:note_add")
    submit(client, url, client.get(url).context["form"], title="Plan", body="\nOne\ntwo #x", tags="a, two words")
    note = Note.objects.get()
    assert (note.path, note.body, note.tags) == ("Plan.md", "\nOne\ntwo #x", ["a", "two words", "x"])
    url = address("note_edit", note)
    submit(client, url, client.get(url).context["form"])
    assert Note.objects.get().version == 1
    submit(client, url, client.get(url).context["form"], title="Menu", tags="b", body="Three")
    note = Note.objects.get()
    assert (note.title, note.tags, note.body) == ("Menu", ["b"], "Three")


def test_a_stale_editor_keeps_what_was_typed(owner):
    note = services.create_note(owner, title="Plan", body="Old")
    client, url = pages(owner), address("note_edit", note)
    form = open_form(client, url)
    services.update_note(owner, note_id=note.id, body="Theirs")
    refused = form.send(client, body="Mine")
    assert (refused.status_code, Note.objects.get().body) == (409, "Theirs")
    assert "Theirs" in refused.text
    open_form(client, url, "body", response=refused).send(client)
    assert Note.objects.get().body == "Mine"


def test_history_pin_trash_and_filters(owner, team):
    note = services.create_note(owner, title="Plan", body="Old")
    shared = services.create_note(owner, space="team", body="Shared")
    services.update_note(owner, note_id=note.id, body="New")
    client = pages(owner)

    def listed(**filters):
        return list(client.get(LIST, filters).context["cl"].result_list)

    assert "<del>Old</del><ins>New</ins>" in client.get(address("note_history", note)).text
    client.post(address("note_act", note), {"act": "restore", "version": 1})
    client.post(address("pin_note", note), {"pin": "personal"})
    assert [found.body for found in listed(tag="always-load")] == ["Old"]
    assert listed(space=team.id) == [shared]
    client.post(address("note_act", note), {"act": "trash"})
    assert (listed(), listed(trash="yes")) == ([shared], [note])
    client.post(f"{LIST}?trash=yes", {"action": "restore", "_selected_action": note.id})
    assert listed() == [note, shared]


def test_a_reader_is_offered_no_changes(owner, teammate, team):
    note = services.create_note(owner, space="team", body="Shared")
    change_role(owner, space=team.id, username="teammate", role="reader")
    client = pages(teammate)
    assert 'name="act"' not in client.get(address("note", note)).text
    assert client.get(address("note_edit", note)).status_code == 403
    assert client.post(address("note_act", note), {"act": "trash"}).status_code == 403
