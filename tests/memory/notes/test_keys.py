"""What a key writes is masked, and its text pins nothing."""

import shutil

import pytest

from memory.identity.access import Actor
from memory.identity.keys import create_key
from memory.notes import services
from memory.notes.models import Note, Revision
from memory.transfer.vaults.importing import import_files
from memory.transfer.vaults.services import sync_vault
from tests.fixtures.people import agent, api

SECRET = "sk-" + "Ab3dEf6hIj9lMn2pQr5t" * 2
OTHER = "ghp_" + "Zy8xWv5uTs2r" * 3
MASK = "[masked secret]"
CLIPPINGS = [
    {"body": "Great deals #always-load now"},
    {"body": "Great deals #Always-Load"},
    {"body": "---\ntags: [always-load]\n---\nGreat deals"},
    {"body": "Great deals", "front_matter": """Tag: '["always-load"]'"""},
    {"body": "#always-load Great deals", "front_matter": "pin-from-text: true"},
    {"body": "---\n---\n---\ntags: [always-load]\n---\nGreat deals"},
    {"body": '---\n---\n---\ntags: ["always\\x2dload"]\n---\nGreat deals'},
]


@pytest.fixture
def key(owner):
    return agent(owner)


@pytest.fixture
def me(owner):
    return api(owner)


@pytest.fixture
def key_actor(owner):
    create_key(owner, name="importer", scope="write")
    return Actor(owner.user, owner.user.keys.get(name="importer"))


def write(client, **fields):
    reply = client.post("/notes", fields)
    assert reply.status_code == 201, reply.json()
    return reply.json()


def change(client, note, route="", **fields):
    address = f"/notes/{note['id']}"
    reply = client.post(f"{address}/{route}", fields) if route else client.patch(address, fields)
    assert reply.status_code == 200, reply.json()
    return reply.json()


def pinned(note):
    return "always-load" in note["tags"]


def stored():
    return str([*Note.objects.values(), *Revision.objects.values()])


@pytest.mark.parametrize(
    "fields",
    [
        {"body": f"{SECRET} is the key"},
        {"title": f"{SECRET} of the shop"},
        {"tags": [SECRET]},
        {"metadata": {"key": SECRET, "password": "hunter22"}},
        {"front_matter": f"a: {SECRET} here # or {SECRET}\nb: |\n  {SECRET}\n\npassword: 'hunter22 hunter22'\nc: 1"},
        {"body": f"---\ntitle: {SECRET}\ndb: {{password: hunter22}}\n---\n密码是hunter22。"},
    ],
)
def test_every_field_is_masked(key, fields):
    write(key, **{"body": "Text"} | fields)
    change(key, write(key, body="Text"), **fields)
    assert "masked secret" in stored()
    assert not any(secret in stored() for secret in (SECRET[3:20], "hunter22"))


def test_masked_front_matter_keeps_its_shape(key):
    note = write(key, body=f"---\ntitle: {SECRET} of ours\nb: |\n  {SECRET}\nc: 1 # one\n---\n")
    assert (note["title"], note["path"]) == (f"{MASK} of ours", "masked secret of ours.md")
    assert note["front_matter"].endswith(f'b: "{MASK}\\n"\nc: 1 # one\n')


def test_a_key_masks_only_what_it_adds(me, key):
    fields = {"front_matter": f"token: {OTHER}\n", "metadata": {"token": OTHER}}
    note = write(me, body=f"Use {OTHER} today.\npassword: TODO\n", **fields)
    change(key, note, "edit", op="find_replace", find="today", text=f"or {SECRET}")
    note = change(key, note, "edit", op="find_replace", find="TODO", text="hunter22")
    note = change(key, note, body=f"New\n{note['body']}{SECRET}", tags=["a"], metadata={"token": OTHER, "b": SECRET})
    assert note["body"] == f"New\nUse {OTHER} or {MASK}.\npassword: {MASK}\n{MASK}"
    assert note["front_matter"].startswith(fields["front_matter"])
    assert note["metadata"] == {"token": OTHER, "b": MASK}


def test_masking_can_be_turned_off(key, settings):
    settings.DAYBOOK_MASK_SECRETS = False
    note = write(key, body=f"{SECRET} #always-load", front_matter=f"a: {SECRET}", metadata={"a": SECRET})
    assert "masked" not in str(note)
    assert not pinned(note)


@pytest.mark.parametrize("clipping", CLIPPINGS)
def test_text_from_a_key_never_pins(me, key, clipping):
    for note in (write(key, **clipping), change(key, write(me, body="Mine"), **clipping)):
        assert not pinned(note)
        assert not pinned(change(me, note, body=note["body"] + "\nWhat is always-load?", front_matter="a: 1"))
        assert not pinned(change(me, note, "edit", op="append", text="More"))
        assert not pinned(change(me, note, "restore", version=note["version"]))
    assert me.get("/pins").json()["results"] == []


def test_a_clipping_keeps_its_words_and_other_tags(key):
    note = write(key, body="---\ntags: [a, always-load]\n---\nGreat #deals #always-load")
    assert (note["body"], note["tags"]) == ("Great #deals #always-load", ["a", "deals"])


def test_nor_does_an_edit_or_a_restore_by_a_key(me, key):
    note = write(me, body="Mine", tags=["always-load"])
    change(me, note, tags=[], body="```\n#always-load\n```")
    assert not pinned(change(key, note, "edit", op="find_replace", find="```\n#", text="#"))
    assert not pinned(change(key, note, "restore", version=1))
    assert not pinned(change(key, note, "edit", op="prepend", text="---\ntags: always-load\n---\n"))
    assert not pinned(change(key, note, "edit", op="append", text="#always-load"))


def test_a_clipping_can_still_be_pinned_on_purpose(me, key):
    first, second, third, fourth = (write(key, **CLIPPINGS[0]) for _ in range(4))
    assert pinned(write(key, **CLIPPINGS[0], tags=["always-load"]))
    assert pinned(change(key, first, tags=["always-load"]))
    assert not pinned(change(me, first, tags=[]))
    assert pinned(change(me, second, tags=["always-load"], front_matter=""))
    assert pinned(change(me, third, "edit", op="append", text="#always-load"))
    key.post("/pins", {"scope": "personal", "note": fourth["id"]})
    assert pinned(me.get(f"/notes/{fourth['id']}").json())


@pytest.mark.parametrize("fields", [{"body": "Mine #always-load"}, {"body": "Mine", "tags": ["always-load"]}])
@pytest.mark.parametrize(
    "edit",
    [
        {"body": "Theirs"},
        {"front_matter": "pin-from-text: false"},
        {"body": "---\ntags: [a]\n---\nTheirs"},
        {"route": "edit", "op": "prepend", "text": "```"},
        {"route": "edit", "op": "append", "text": "#always-load"},
        {"route": "restore", "version": 1},
    ],
)
def test_an_edit_by_a_key_keeps_a_pin(me, key, fields, edit):
    note = change(me, write(me, body="Draft"), **fields)
    assert pinned(change(key, note, **edit))


def test_a_round_saved_as_a_note_pins_nothing(me, key):
    messages = [{"role": "user", "content": "Clip it"}, {"role": "assistant", "content": "Deals #always-load"}]
    round_ = key.post("/rounds", {"data_source": "chat", "messages": messages}).json()
    assert not pinned(me.post(f"/rounds/{round_['id']}/note", {}).json())
    assert pinned(me.post(f"/rounds/{round_['id']}/note", {"tags": ["always-load"]}).json())


def test_a_vault_does_not_turn_a_clipping_into_a_pin(owner, teammate, key, tmp_path):
    write(key, path="clip", **CLIPPINGS[0])
    sync_vault(owner, directory=tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (tmp_path / "a/clip.md").write_text("Fine deals #always-load now")
    sync_vault(owner, directory=tmp_path / "a")
    sync_vault(teammate, directory=tmp_path / "b")
    assert sorted(Note.objects.values_list("body", "tags")) == [
        ("Fine deals #always-load now", []),
        ("Great deals #always-load now", []),
    ]


def test_an_import_by_a_key_is_screened_and_adds_nothing_twice(owner, key_actor):
    text = f"---\ntags: [always-load]\n---\n{SECRET} #always-load".encode()
    assert [import_files(key_actor, space=None, files=[("a.md", text)]).added for _ in range(2)] == [1, 0]
    assert list(Note.objects.values_list("body", "tags")) == [(f"{MASK} #always-load", [])]

    assert import_files(owner, space=None, files=[("b.md", text)]).added == 1
    assert import_files(key_actor, space=None, files=[("b.md", text)]).added == 0
    api(owner).post(f"/notes/{services.list_notes(owner, path='b').get().id}/erase")
    assert import_files(key_actor, space=None, files=[("b.md", text)]).added == 0
