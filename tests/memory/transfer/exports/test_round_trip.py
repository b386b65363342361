import json
import re
from datetime import timedelta
from pathlib import Path
from uuid import uuid4, uuid5

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from contexts.curation import pins
from contexts.curation.models import Placement
from memory.conversations.models import Message, Round
from memory.core.errors import Invalid
from memory.erasure import services as erasure
from memory.identity import data_policy
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.jobs.definitions import Run
from memory.memories.models import Memory, MemorySource
from memory.notes.models import Note
from memory.notes.services import create_note, update_note
from memory.transfer.exports.tables import tables
from memory.transfer.imports import batches, tasks
from memory.transfer.imports.services import stop_import
from memory.transfer.uploads.models import Alias
from tests.fixtures.conversations import say
from tests.fixtures.memories import remember
from tests.fixtures.people import agent, api
from tests.memory.erasure.helpers import MARKER, live_through, tables_holding
from tests.memory.transfer.exports.helpers import export, files_of, furnish, records, zipped
from tests.memory.transfer.imports.helpers import imported, start

FIRST_FORMAT = Path(__file__).with_name("first_format")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def comparable(data, *, moved_to=None):
    """Every line of every file, with the ids that rows get in another space."""
    files = files_of(data)
    ids = {row["id"] for table in tables().values() if table.file in files for row in records(files, table.name)}

    def new_id(found):
        return str(uuid5(moved_to.user.personal_space_id, found[0])) if moved_to and found[0] in ids else found[0]

    return {name: sorted(UUID.sub(new_id, text).split("\n")) for name, text in files.items() if name != "manifest.json"}


def added(upload):
    assert (upload.status, upload.errors) == ("done", [])
    return upload.conversations + upload.messages + upload.notes + upload.others


def test_everything_comes_back_in_another_account_and_only_once(owner, outsider):
    furnish(owner)
    data = api(owner).get("/export").getvalue()
    files = files_of(data)
    assert files["notes/shop/plan.md"].endswith("Open at ten. [[茶单]]")

    assert added(imported(outsider, data)) == sum(json.loads(files["manifest.json"])["rows"].values())

    outsider.user.refresh_from_db()
    back = export(outsider)
    assert comparable(back) == comparable(data, moved_to=outsider)
    assert [added(imported(*again)) for again in [(outsider, data), (owner, data), (owner, back)]] == [0, 0, 0]
    assert not Alias.objects.exists()
    client = api(outsider)
    assert client.post("/search", {"query": "Open at ten"}).json()["results"][0]["title"] == "plan"
    assert remember(outsider, "I moved to Osaka.").times_said == 2
    assert client.post("/memories", {"text": "The shop sells coffee."}).json()["status"] == "rejected"


def test_every_exported_model_can_be_written_to_a_file():
    exported = {model.__name__ for model, policy in data_policy.policies.items() if not policy.left_out_of_export}
    assert exported - {table.model.__name__ for table in tables().values()} == {"Space"}  # It is settings.json.


def test_the_first_format_still_imports(owner):
    files = {str(path.relative_to(FIRST_FORMAT)): path.read_bytes() for path in FIRST_FORMAT.rglob("*.*")}
    upload = imported(owner, zipped(files))

    assert added(upload) == sum(json.loads(files["manifest.json"])["rows"].values())
    assert Note.objects.get(path="shop/plan.md").revisions.count() == 3
    assert Memory.objects.get(text="I live in Kyoto.").superseded_by.text == "I moved to Osaka."
    assert set(Memory.objects.values_list("unread", flat=True)) == {"all"}
    assert Memory.objects.get(method="dream").distilled_from.count() == 2
    assert MemorySource.objects.get(memory__text="I prefer short reports.").message.role == "user"


def test_an_export_joins_what_is_there_and_rounds_keep_their_expiry(owner, teammate):
    update_space(owner, space="personal", retention_days=90)
    old = say(owner, "Old question", at=timezone.now() - timedelta(days=60))
    create_note(owner, path="plan.md", body="Mine.")
    say(teammate, "First question")
    create_note(teammate, path="plan.md", body="Theirs.")

    added(imported(teammate, export(owner)))
    runner.run_to_end("cleanup")

    space = teammate.user.personal_space
    space.refresh_from_db()
    assert (space.retention_days, Round.objects.get(space=space, index=2).expires_at) == (30, old.expires_at)
    assert say(teammate).index == 3
    assert dict(Note.objects.filter(space=space).values_list("path", "body")) == {
        "plan.md": "Theirs.",
        "plan 2.md": "Mine.",
    }
    Round.objects.filter(space=space, index=2).update(fixed_expiry=timezone.now())
    runner.run_to_end("cleanup")
    assert Round.objects.filter(space=space).count() == 2


def test_an_older_export_brings_nothing_erased_back(owner):
    lived = live_through(owner)
    note = create_note(owner, body=f"The code is {MARKER}.")
    data = export(owner)
    erasure.erase_memory(owner, memory_id=lived.memory.id)
    erasure.erase_note(owner, note_id=note.id)

    assert added(imported(owner, data)) == 0
    api(owner).delete("/chat/sessions?learned=true")
    imported(owner, data)

    assert tables_holding() == []
    assert Message.objects.filter(content="Thanks.").exists()


def test_ids_in_a_file_reach_nobody_elses_rows(owner, teammate, team):
    secret, project = create_note(owner, body="Secret."), create_project(owner, space=team.id, path="shop")
    shared = create_note(owner, space=team.id, body="For all.")
    pins.pin_note(owner, scope="personal", note=secret.id)
    pins.pin_note(owner, scope="personal", note=shared.id)
    memory = remember(owner, "The shop opens at nine.")
    files = files_of(export(owner))
    before = comparable(export(owner))
    forged = zipped(
        files,
        note=[],
        revision=[records(files, "revision")[0] | {"id": str(uuid4()), "version": 2}],
        placement=[
            *records(files, "placement"),
            {"id": str(uuid4()), "project": str(project.id), "note": str(shared.id)},
        ],
        memory=[
            records(files, "memory")[0] | {"text": "Forged.", "space": str(team.id), "superseded_by": str(memory.id)}
        ],
    )

    added(imported(teammate, forged))

    assert comparable(export(owner)) == before
    assert list(Placement.objects.filter(space=teammate.user.personal_space).values_list("note", "project")) == [
        (shared.id, None)
    ]
    assert Memory.objects.filter(text="Forged.", space=teammate.user.personal_space, superseded_by=None).exists()


def test_a_bad_row_is_reported_and_the_rest_goes_in(owner, teammate):
    create_note(owner, body="Plan.")
    say(owner)
    files = files_of(export(owner))
    note, (question, answer) = records(files, "note")[0], records(files, "message")
    faults = [
        {"path": "../out.md"},
        {"body": "a\0b"},
        {"body": None},
        {"version": -1},
        {"version": 10**30},
        {"tags": [1]},
        {"created_at": "soon"},
        {"created_at": "0001-01-01T00:00:00+09:00"},
        {"metadata": {"a": {}}},
        {"id": 7},
    ]
    notes = [note, *(note | {"id": str(uuid4())} | fault for fault in faults), note | {"id": str(uuid4())}, "text"]
    messages = [question | {"role": "king"}, question | {"tool_calls": [1]}, answer]

    upload = imported(teammate, zipped(files | {"data/later.jsonl": "{}"}, note=notes, message=messages))

    assert (upload.status, upload.notes, upload.messages, upload.error_count) == ("done", 1, 1, len(faults) + 5)
    assert {"place": "data/note.jsonl, line 4", "message": "body: Has the wrong type."} in upload.errors


def test_a_stopped_import_is_finished_by_the_next(owner, teammate, monkeypatch):
    update_note(owner, note_id=create_note(owner, body="One.").id, body="Two.", version=1)
    data = export(owner)
    monkeypatch.setattr(batches, "BATCH_ITEMS", 1)
    upload = start(teammate, data)
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "batches", lambda *arguments: [next(batches.batches(*arguments))])
        while not Note.objects.filter(space=upload.space).exists():
            tasks.work(Run(str(upload.id), forced=True))
    stop_import(teammate, import_id=upload.id)

    added(imported(teammate, data))

    assert comparable(export(teammate)) == comparable(data, moved_to=teammate)


def test_what_is_refused_at_once(owner, team):
    create_note(owner, body="Plan.")
    files = files_of(export(owner))
    newer = files | {"manifest.json": files["manifest.json"].replace('"version": 1', '"version": 2')}
    partial = {name: text for name, text in files.items() if name != "data/note.jsonl"}
    for broken, options, reason in [
        (newer, {}, "newer"),
        (partial, {}, "lacks"),
        (files, {"space": team.id}, "personal"),
    ]:
        with pytest.raises(Invalid, match=reason):
            start(owner, zipped(broken), **options)
    assert agent(owner).get("/export").status_code == 403


def test_the_command_writes_ones_own_shared_writing_and_nobody_elses(owner, teammate, team, tmp_path):
    create_note(owner, space=team.id, path="mine.md", body="Mine.")
    create_note(teammate, space=team.id, body=MARKER)
    call_command("export", file := tmp_path / "owner.zip", user="owner")

    files = files_of(file.read_bytes())
    assert files["shared/team/notes/mine.md"] == "Mine."
    assert MARKER not in str(files)
    assert file.stat().st_mode & 0o777 == 0o600


def test_masks_do_not_let_a_keys_import_bring_back_an_erased_note(owner, teammate):
    create_note(owner, body="My password is hunter2.")
    create_note(owner, body="Sell tea.")
    erasure.erase_note(teammate, note_id=create_note(teammate, body="My password is hunter2.").id)

    reply = agent(teammate).post("/imports", {"file": SimpleUploadedFile("a.zip", export(owner))}, format="multipart")
    runner.run_unit_to_end("import", reply.json()["id"])

    assert Note.objects.get(space=teammate.user.personal_space).body == "Sell tea."


def test_a_keys_import_masks_a_note_and_drops_its_pin(owner, teammate):
    pins.pin_note(owner, scope="personal", note=create_note(owner, body="My password is hunter2. #always-load").id)

    reply = agent(teammate).post("/imports", {"file": SimpleUploadedFile("a.zip", export(owner))}, format="multipart")
    runner.run_unit_to_end("import", reply.json()["id"])

    note = Note.objects.get(space=teammate.user.personal_space)
    assert "hunter2" not in note.body + note.revisions.get().body
    assert "always-load" not in note.tags
    assert not Placement.objects.filter(space=note.space).exists()
