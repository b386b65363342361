"""The release's own code made the hashes in 454df28.json, for the space and secret below. Never edit one.

A failure here means that something which a user erased could be stored again.
"""

import hashlib
import json
from pathlib import Path
from uuid import UUID

import pytest

from memory.conversations.models import Message
from memory.conversations.recording import record_round
from memory.core.errors import Conflict
from memory.identity.models import Space
from memory.memories import suppression
from memory.memories.models import Memory
from memory.memories.services import create_memory
from memory.notes.front_matter import split
from memory.notes.suppression import suppressed_among
from memory.suppression import wording
from memory.suppression.models import Tombstone
from memory.suppression.tombstones import suppress
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines

RELEASED = json.loads(Path(__file__).with_name("454df28.json").read_text("utf-8"))


@pytest.fixture
def space(owner, settings):
    settings.SECRET_KEY = "golden"
    return Space.objects.create(id=UUID(int=1), tenant=owner.user.tenant, kind="shared", slug="old", name="Old")


@pytest.mark.parametrize(("text", "digest"), RELEASED["statements"])
def test_an_erased_statement_stays_refused_when_the_rules_change(space, change_rules, text, digest):
    Tombstone.objects.create(space=space, kind="memory", digest=digest)
    change_rules()
    assert suppression.is_suppressed(Memory(space=space, text=text))
    assert not suppression.is_suppressed(Memory(space=space, text=f"{text} 7"))


def test_the_frozen_rules_are_unedited():
    rules = json.dumps(wording._RULES).encode()
    assert hashlib.sha256(rules).hexdigest() == "aa9235d647eae9ca8d7d5f61ffbd3636907f4df08016047b685282c646752351"


@pytest.mark.parametrize(("text", "digest"), RELEASED["notes"])
def test_an_erased_note_stays_refused(space, text, digest):
    Tombstone.objects.create(space=space, kind="note", digest=digest)
    erased = ("plan.md", split(text))
    assert suppressed_among(space.id, [erased, ("other.md", split("Other."))]) == {erased}


@pytest.mark.parametrize(("line", "fingerprint"), RELEASED["imports"])
def test_an_erased_line_of_a_transcript_stays_refused(owner, line, fingerprint):
    suppress(owner.user.personal_space_id, "message", [fingerprint])
    upload = imported(owner, lines(line))
    assert (upload.messages, upload.known) == (0, 1)


@pytest.mark.parametrize(("content", "fingerprint"), RELEASED["rounds"])
def test_an_erased_message_stays_refused(owner, content, fingerprint):
    suppress(owner.user.personal_space_id, "message", [fingerprint])
    for message_id in ("m1", "m2"):
        record_round(owner, data_source="chat", messages=[{"role": "user", "content": content, "id": message_id}])
    assert list(Message.objects.values_list("source_id", flat=True)) == ["m2"]


@pytest.mark.parametrize(("content", "fingerprint"), RELEASED["rounds"])
def test_a_stored_message_is_not_stored_twice(owner, content, fingerprint):
    messages = [{"role": "user", "content": [{"type": "text", "text": content}], "id": "m1"}]
    first = record_round(owner, data_source="chat", messages=messages)
    Message.objects.update(fingerprint=fingerprint)
    again = record_round(owner, data_source="chat", messages=messages)
    assert (again.stored, again.id) == (False, first.id)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Our open ports are 5173 5432 6379 8000.", "Our open ports are [masked card]."),
        ("The wiki's login is ID: kai / PW: Tnk_5582x", "The wiki's login is ID: kai / PW: Tnk_5582x"),
    ],
)
def test_an_erased_memory_that_was_masked_otherwise_stays_refused(owner, written, stored):
    suppress(owner.user.personal_space_id, "memory", [f"\nwhole\n{wording.frozen_key(stored)}"])
    with pytest.raises(Conflict):
        create_memory(owner, text=written)
    assert create_memory(owner, text=written, override=True).text != stored
