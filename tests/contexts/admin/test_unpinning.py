import pytest

from contexts.admin.builder.note_pins import unpin_note
from contexts.curation import lineup, pins
from memory.core.errors import Conflict
from memory.identity.spaces.projects import create_project
from memory.notes.services import create_note


def test_unpin_takes_the_pin_of_one_scope_without_lining_up_the_others(owner, monkeypatch):
    project = create_project(owner, path="site").id
    home, inside = (create_note(owner, path=path, body="Words") for path in ("home.md", "site/inside.md"))
    for scope, note in (("personal", home), (project, home), (project, inside)):
        pins.pin_note(owner, scope=scope, note=note.id)

    with monkeypatch.context() as patch:
        patch.delattr(lineup, "_read_notes")
        with pytest.raises(Conflict):
            unpin_note(owner, inside, scope="personal")
        for note in (home, inside):
            unpin_note(owner, note, scope=project)
    assert (pins.list_pins(owner, scope=project), [pin.note for pin in pins.list_pins(owner)]) == ([], [home.id])
