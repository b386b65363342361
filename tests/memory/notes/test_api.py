import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory.core.errors import TooLarge
from memory.identity.models import AuditEvent
from memory.identity.spaces.members import change_role
from memory.language.tokens import count_tokens
from memory.notes import services
from tests.fixtures.people import agent, api


@pytest.fixture
def client(owner):
    return api(owner)


def write(client, body="Sencha is steamed.", **fields):
    reply = client.post("/notes", {"body": body, **fields})
    assert reply.status_code == 201, reply.json()
    return reply.json()


def listed(client, **filters):
    return [note["path"] for note in client.get("/notes", filters).json()["results"]]


def found(client, query):
    return [hit["id"] for hit in client.post("/search", {"query": query}).json()["results"]]


def test_a_note_reads_back_as_written(client, owner):
    body = "  Keep <|endoftext|> 煎茶\r\n"
    note = write(client, body, title="Tea: a/b?", tags=["Green", "#green", "Always-Load"], metadata={"lot": 7})
    assert client.get(f"/notes/{note['id']}").json() == note
    assert (note["path"], note["title"], note["body"]) == ("Tea a b.md", "Tea: a/b?", body)
    assert (note["tags"], note["metadata"], note["version"]) == (["Green", "always-load"], {"lot": 7}, 1)
    assert (note["space"], note["tokens"]) == (str(owner.user.personal_space_id), count_tokens(body))
    assert AuditEvent.objects.filter(action="note.create", target_id=note["id"]).count() == 1


@pytest.mark.parametrize(
    ("fields", "path", "title"),
    [
        ({"path": "a/plan"}, "a/plan.md", "plan"),
        ({"path": "a/", "title": "Plan"}, "a/Plan.md", "Plan"),
        ({"body": "\n# Spring menu\nText"}, "Spring menu.md", "Spring menu"),
        ({"body": "---\ntitle: 春の献立\n---\nText"}, "春の献立.md", "春の献立"),
        ({"body": ""}, "Untitled.md", "Untitled"),
    ],
)
def test_path_and_title_follow_from_each_other(client, fields, path, title):
    note = write(client, **fields)
    assert (note["path"], note["title"]) == (path, title)


def test_a_second_note_with_the_same_title_leaves_the_first_untouched(client):
    first, second = write(client, "one", title="Plan"), write(client, "two", title="plan")
    assert (second["path"], second["title"]) == ("plan 2.md", "plan")
    assert client.post("/notes", {"path": "Plan.md", "body": "three"}).status_code == 409
    assert client.patch(f"/notes/{second['id']}", {"path": "Plan.md"}).status_code == 409
    assert client.get(f"/notes/{first['id']}").json() == first


def test_editing_only_the_text_keeps_the_rest(client):
    note = write(client, "---\nrating: 5 # of 5\n---\nold", title="Plan", tags=["a"], metadata={"k": "v"})
    changed = client.patch(f"/notes/{note['id']}", {"body": "new", "version": 1}).json()
    assert (changed["body"], changed["version"]) == ("new", 2)
    assert all(changed[field] == note[field] for field in ("title", "path", "tags", "metadata", "front_matter"))


def test_a_body_with_front_matter_saved_twice_has_one_block(client):
    body = "---\n# mine\ntags: [a]\nrating: 5\n---\nText #inline"
    note = write(client, body, title="Plan")
    for _ in range(2):
        again = client.patch(f"/notes/{note['id']}", {"body": body, "tags": note["tags"]}).json()
    assert again == note
    assert note["front_matter"] == "# mine\ntags: [a]\nrating: 5\ntitle: Plan\n"
    assert (note["body"], note["tags"]) == ("Text #inline", ["a", "inline"])


def test_broken_front_matter_is_kept_and_reported(client):
    body = "---\ntags: [a\n---\nText"
    note = write(client, body)
    assert (note["body"], note["tags"]) == (body, [])
    assert "line 3" in note["warning"]


def test_a_stale_version_is_a_conflict(client):
    url = f"/notes/{write(client)['id']}"
    client.patch(url, {"body": "first", "version": 1})
    stale = client.patch(url, {"body": "second", "version": 1})
    assert (stale.status_code, stale.json()["details"]) == (409, {"version": 2})
    assert client.get(url).json()["body"] == "first"


@pytest.mark.parametrize(
    "edit",
    [
        {"op": "find_replace", "find": "absent"},
        {"op": "find_replace", "find": "tea"},
        {"op": "find_replace"},
        {"op": "replace_section", "section": "Absent"},
        {"op": "replace_section"},
    ],
)
def test_an_edit_that_misses_changes_nothing(client, edit):
    note = write(client, "# Menu\ntea and tea")
    assert client.post(f"/notes/{note['id']}/edit", {"text": "x", **edit}).status_code == 400
    assert client.get(f"/notes/{note['id']}").json() == note


def test_going_back_to_a_version_adds_one(client):
    url = f"/notes/{write(client, 'first', tags=['a'])['id']}"
    client.patch(url, {"body": "second", "tags": []})
    restored = client.post(f"{url}/restore", {"version": 1}).json()
    assert (restored["body"], restored["tags"], restored["version"]) == ("first", ["a"], 3)
    revisions = client.get(f"{url}/revisions").json()["results"]
    assert [(one["version"], one["body"]) for one in revisions] == [(3, "first"), (2, "second"), (1, "first")]
    assert client.post(f"{url}/restore", {"version": 9}).status_code == 404


def test_the_trash_hides_a_note_until_it_is_restored(client):
    note = write(client, path="tea.md")
    url = f"/notes/{note['id']}"
    assert found(client, "sencha") == [note["id"]]
    assert client.delete(url).status_code == 204
    assert client.get(url).status_code == client.patch(url, {"body": "x"}).status_code == 404
    assert (found(client, "sencha"), listed(client), listed(client, trashed="true")) == ([], [], ["tea.md"])
    write(client, "Another", path="tea.md")
    assert client.post(f"{url}/restore").json()["path"] == "tea 2.md"
    assert found(client, "sencha") == [note["id"]]


def test_filters(client, team):
    write(client, "#Thé", path="a/one.md", metadata={"lot": 7})
    write(client, path="ab/two.md", space="team")
    assert listed(client) == ["ab/two.md", "a/one.md"]
    assert listed(client, space="team") == ["ab/two.md"]
    for filters in ({"tag": "thé"}, {"path": "a"}, {"path": "a/one.md"}, {"metadata": json.dumps({"lot": 7})}):
        assert listed(client, **filters) == ["a/one.md"]
    assert client.get("/notes", {"metadata": "[1]"}).status_code == 400


def test_rights(client, owner, teammate, outsider, team):
    url = f"/notes/{write(client, space='team')['id']}"
    assert api(teammate).post(f"{url}/edit", {"op": "append", "text": "Mine."}).status_code == 200
    change_role(owner, space=team.id, username="teammate", role="reader")
    for other, reading, writing in [
        (api(teammate), 200, 403),
        (agent(owner, "read"), 200, 403),
        (api(outsider), 404, 404),
    ]:
        assert {other.get(url + route).status_code for route in ("", "/revisions", "/links")} == {reading}
        replies = [other.patch(url, {"body": "x"}), other.delete(url), other.post(f"{url}/restore", {"version": 1})]
        assert {reply.status_code for reply in replies} == {writing}
    own = write(api(teammate))
    assert api(teammate).patch(f"/notes/{own['id']}", {"space": "team"}).status_code == 403


@pytest.mark.parametrize(
    "fields",
    [
        {"path": "../out.md"},
        {"path": "/etc/x.md"},
        {"path": ".git/config.md"},
        {"path": "茶" * 100},
        {"body": "a\0b"},
        {"body": '---\ntitle: "a\\0b"\n---\n'},
        {"body": '---\ntags: ["\\ud800"]\n---\n'},
        {"front_matter": "a: [b"},
        {"front_matter": "a: b\n---\n"},
        {"title": "two\nlines"},
        {"tags": ["#"]},
    ],
)
def test_bad_input_is_a_400(client, fields):
    assert client.post("/notes", {"body": "x", **fields}).status_code == 400


def test_the_size_limit_is_the_services(owner, settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 10
    note = services.create_note(owner, body="0123456789")
    with pytest.raises(TooLarge):
        services.create_note(owner, body="茶茶茶茶")
    with pytest.raises(TooLarge):
        services.edit_note(owner, note_id=note.id, op="append", text="x")


def test_a_tag_is_added_and_removed_wherever_it_stands(owner):
    note = services.create_note(owner, body="Be brief. #Always-Load\n`#always-load`")
    assert services.add_tag(owner, note_id=note.id, tag="always-load").version == 1
    note = services.remove_tag(owner, note_id=note.id, tag="always-load")
    assert (note.body, note.tags) == ("Be brief.\n`#always-load`", [])
    assert services.add_tag(owner, note_id=note.id, tag="always-load").front_matter == "tags:\n  - always-load\n"


def test_parallel_writes_lose_nothing(transactional_db, owner):
    note = services.create_note(owner, body="start")

    def work(number):
        try:
            services.edit_note(owner, note_id=note.id, op="append", text=f"line {number}")
            return services.create_note(owner, title="Same", body=str(number)).path
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(8)))) == 8
    note.refresh_from_db()
    assert sorted(note.body.splitlines()) == [*(f"line {number}" for number in range(8)), "start"]
    assert note.revisions.count() == note.version == 9
