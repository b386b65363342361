"""What is erased or cleared doesn't come back by an import that was under way."""

import pytest

from memory.conversations.models import Message, Stream, Thread
from memory.jobs import runner
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.notes.services import create_note
from memory.transfer.imports import batches, tasks
from reflection.signals.models import Signal
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn, remember, texts
from tests.fixtures.people import agent, api
from tests.memory.erasure.helpers import MARKER, tables_holding
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import finish, imported, start, stored
from tests.memory.transfer.imports.samples import lines, said

TALK = lines(
    *(said(f"{MARKER} {number}", data_source="diary") for number in range(3)), said("Other.", data_source="work")
)


@pytest.fixture(autouse=True)
def _one_record_a_slice(settings, monkeypatch):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""
    monkeypatch.setattr(batches, "BATCH_ITEMS", 1)
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    monkeypatch.setattr(tasks, "WORK_PER_SEEK", 0)


def read_until(upload, rows):
    while not rows.exists():
        runner.run_slice("import", upload.id)
    upload.refresh_from_db()
    assert upload.stage == "reading"
    return upload


def test_an_erased_stream_is_not_refilled_and_the_rest_of_the_file_arrives(owner):
    running = read_until(start(owner, TALK, f"{MARKER}.jsonl"), Message.objects.all())
    queued = start(owner, lines(said(f"{MARKER} again", data_source="diary")))
    api(owner).post(f"/streams/{Stream.objects.get().id}/erase")

    assert "cleared or erased" in finish(running).errors[0]["message"]
    finish(queued)
    assert (stored(), tables_holding()) == (["Other."], [])
    assert imported(owner, TALK).messages == 0
    assert imported(owner, lines(said("New.", data_source="diary"))).messages == 1


@pytest.mark.parametrize(("everything", "left"), [(False, ["Other."]), (True, [])])
def test_a_cleared_stream_is_not_refilled_but_can_be_imported_again(owner, everything, left):
    running = read_until(start(owner, TALK), Message.objects.all())
    api(owner).delete("/chat/sessions" if everything else f"/streams/{Stream.objects.get().id}")
    finish(running)
    assert stored() == left
    assert imported(owner, TALK).messages == 4 - len(left)


def test_a_write_keys_clear_holds_back_no_import(owner):
    running = read_until(start(owner, TALK), Message.objects.all())
    say(owner, data_source="diary")
    agent(owner).delete("/chat/sessions")
    finish(running)
    assert len(stored()) == 4


def test_an_erased_memory_is_blanked_in_what_an_import_still_brings(owner):
    statement = f"I live at 12 {MARKER} Street."
    talk = lines(
        said("Hello.", title=statement),
        said(statement.lower(), title=statement),
        said(f"{MARKER} Street, noted.", role="assistant", title=statement),
        said("Bye.", title=statement),
    )
    memory, queued = remember(owner, statement), start(owner, talk)
    api(owner).post(f"/memories/{memory.id}/erase")
    finish(queued)
    assert stored() == ["Hello.", "[erased]", "[erased], noted.", "Bye."]
    assert tables_holding() == []


@pytest.mark.parametrize("erasing", ["stream", "memory"])
def test_an_exports_import_brings_nothing_of_what_was_erased_meanwhile(owner, teammate, erasing):
    learn(owner, f"I prefer {MARKER} tea.", data_source="diary")
    if erasing == "stream":
        learn(owner, f"The {MARKER} lease runs out on 15 March.", data_source="diary")
    learn(owner, "I prefer short reports.", data_source="work")
    create_note(owner, body="Plan.")
    upload = read_until(start(teammate, export(owner)), Thread.objects.filter(space=teammate.user.personal_space))
    api(owner).post(f"/users/{owner.user.id}/erase")

    if erasing == "stream":
        api(teammate).post(f"/streams/{Stream.objects.get(data_source='diary').id}/erase?learned=true")
    else:
        api(teammate).post(f"/memories/{Memory.objects.get(text__contains=MARKER).id}/erase")
    finish(upload)
    assert (tables_holding(), texts(), Signal.objects.count()) == ([], ["I prefer short reports."], 0)
    assert Note.objects.get().body == "Plan."


def test_a_queued_export_does_not_refill_a_cleared_stream(owner):
    say(owner, MARKER, data_source="diary")
    queued = start(owner, export(owner))
    api(owner).delete(f"/streams/{Stream.objects.get().id}")
    finish(queued)
    assert stored() == []
