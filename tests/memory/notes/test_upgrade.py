"""Notes as an earlier Daybook stored them."""

from importlib import import_module

import pytest
from django.apps import apps

from memory.identity.access import Actor
from memory.identity.keys import create_key
from memory.notes import drafts, services, store
from memory.notes.front_matter import Document
from memory.notes.models import Note


def upgraded(note):
    import_module("memory.migrations.0012_reread_notes").reread_notes(apps, None)
    return Note.objects.get(id=note.id)


def test_tags_and_links_come_right(owner):
    body = '<mark style="background: #FFF3A3A6;">a</mark> #c <!-- [[Gone]] -->'
    note = services.create_note(owner, body=body, front_matter="""tags: '["a", "b"]'""")
    Note.objects.update(tags=['["a"', '"b"]', "FFF3A3A6", "c"], links=["gone"])
    note = upgraded(note)
    assert (note.tags, note.links, note.version) == (["a", "b", "c"], [], 1)


@pytest.mark.parametrize(
    ("writes", "pinned"),
    [
        ([("key", "", "#always-load"), ("person", "", "Read: #always-load")], False),
        ([("person", "", "Mine"), ("key", "", "Mine #always-load")], False),
        ([("person", "", "#always-load"), ("key", "", "#always-load and #always-load")], True),
        ([("key", "tags: [always-load]\n", "#always-load")], True),
    ],
)
def test_only_a_pin_from_a_keys_text_ends(owner, writes, pinned):
    actors = {"person": owner, "key": Actor(owner.user, create_key(owner, name="k", scope="write").key)}
    (first, draft), *later = [(actors[who], drafts.draft("a", Document(*text))) for who, *text in writes]
    [note] = store.insert(first, owner.user.personal_space, [draft])
    for actor, draft in later:
        store.update(actor, note, draft)

    assert bool(upgraded(note).tags) == pinned
    assert bool(services.edit_note(owner, note_id=note.id, op="append", text="More").tags) == pinned
    assert bool(services.restore_note(owner, note_id=note.id, version=len(writes)).tags) == pinned
