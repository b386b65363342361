from datetime import date

import pytest

from memory.conversations.models import Message, Round
from memory.erasure.services import erase_memory
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.memories.verdicts import restore_memory
from tests.fixtures.conversations import say
from tests.fixtures.events import VET, happened, occasions
from tests.fixtures.memories import day
from tests.memory.transfer.exports.helpers import export, files_of, records, zipped
from tests.memory.transfer.imports.helpers import imported


def with_changes(actor, **changes):
    files = files_of(export(actor))
    return zipped(files, memory=[record | changes for record in records(files, "memory")])


def test_alike_events_stay_apart_and_none_is_added_twice(owner, teammate):
    happened(owner, 1, 62)
    moved = update_memory(owner, memory_id=happened(owner, 7, 40).id, happened_on=date(2026, 3, 8))
    Memory.objects.filter(id=moved.id).update(unread="")
    happened(teammate, 1, 62)
    for _again in range(2):
        assert imported(teammate, export(owner)).errors == []
    assert occasions(author=teammate.user) == [(1, 62), (8, 40)]
    copy = Memory.objects.get(author=teammate.user, unread="", unit="GBP")
    assert restore_memory(teammate, memory_id=copy.id, version=1).happened_on == date(2026, 3, 7)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"happened_on": None, "stage": "pruned"}, (date(2026, 3, 10), 62, "GBP", "active")),
        ({"kind": "fact"}, (None, None, "", "active")),
        ({"amount": None}, (date(2026, 3, 1), None, "", "active")),
        ({"amount": "NaN"}, None),
        ({"amount": "1000000000000000"}, None),
        ({"unit": "a\nb"}, None),
        ({"happened_on": "soon"}, None),
    ],
)
def test_the_day_and_the_amount_are_checked(owner, teammate, changes, expected):
    happened(owner, 1, 62, told=10)
    upload = imported(teammate, with_changes(owner, **changes))
    found = Memory.objects.filter(author=teammate.user).values_list("happened_on", "amount", "unit", "stage").first()
    assert (found, upload.error_count) == (expected, 0 if expected else 1)


def test_an_older_export_does_not_bring_back_an_erased_occasion(owner):
    for on in (1, 8):
        say(owner, VET, "Good.", at=day(on))
    first, _second = happened(owner, 1), happened(owner, 8)
    data = export(owner)
    Round.objects.all().delete()
    erase_memory(owner, memory_id=first.id)
    imported(owner, data)
    assert occasions() == [(8, None)]
    assert [message.at.day for message in Message.objects.filter(content=VET)] == [8]
