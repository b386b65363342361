import pytest

from contexts.curation import set_entries
from contexts.curation.set_entries import add_to_set
from contexts.curation.sets import create_set, update_set
from memory.core.errors import Conflict
from memory.identity.models import AuditEvent
from tests.contexts.helpers import note


def test_adding_a_note_is_logged_as_editing_the_set_is(owner):
    kit, first, second = create_set(owner, name="Kit"), note(owner, "First"), note(owner, "Second")
    update_set(owner, context_set_id=kit.id, notes=[first.id])
    for row in (second, first):
        add_to_set(owner, context_set_id=kit.id, note=row.id)
    events = AuditEvent.objects.filter(action="context_set.update")
    assert [event.details.get("changes") for event in events] == [{"notes": None}] * 2


def test_a_full_set_takes_no_new_note(owner, monkeypatch):
    monkeypatch.setattr(set_entries, "MOST_IDS", 2)
    kit, (*held, extra) = create_set(owner, name="Kit"), (note(owner, title) for title in "ABC")
    for row in (*held, held[0]):
        add_to_set(owner, context_set_id=kit.id, note=row.id)
    with pytest.raises(Conflict, match="at most 2 notes"):
        add_to_set(owner, context_set_id=kit.id, note=extra.id)
    assert [entry.note for entry in kit.entries.order_by("position")] == held
