import io
import os
import random
import shutil

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.core.errors import Conflict, Forbidden
from memory.erasure.services import erase_note
from memory.identity.spaces.members import change_role
from memory.notes import services as notes
from memory.transfer.vaults import watching
from memory.transfer.vaults.folder import Folder
from memory.transfer.vaults.services import space_state
from tests.memory.transfer.vaults.conftest import Desk

PLAN = (
    "---\n# keep me\nzeta:   'quoted'\ncreated: {{date}}\ntags:\n- tea # green\nalpha: [1,2]\n---\nSteep the sencha.\n"
)


@pytest.fixture
def plan(desk):
    desk.write("plan.md", PLAN)
    desk.write("other.md", "Another note.")
    desk.sync()
    return desk.notes()["plan.md"]


def test_the_first_sync_goes_both_ways_and_rewrites_nothing(desk):
    desk.write("a/plan.md", PLAN)
    desk.write("cafe\u0301/menu.MD", "Menu #drinks")
    desk.write(".obsidian/notes.md", "Not a note.")
    desk.write("photo.png", b"\x89PNG")
    notes.create_note(desk.actor, title="茶", body="One\r\ntwo", tags=["always-load"])
    notes.create_note(desk.actor, path="café/prices", body="Prices")
    before = desk.files()
    assert desk.settle() == [
        ("added", "a/plan.md"),
        ("added", "café/menu.MD"),
        ("written", "café/prices.md"),
        ("written", "茶.md"),
    ]
    assert desk.files().items() >= before.items()
    assert desk.files().keys() - before.keys() == {"茶.md", "cafe\u0301/prices.md"}
    assert desk.read("茶.md") == "---\ntags:\n  - always-load\ntitle: 茶\n---\nOne\ntwo"
    assert (desk.notes()["a/plan.md"].tags, desk.notes()["café/menu.MD"].tags) == (["tea"], ["drinks"])


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_pin_changes_one_line_of_the_file(desk, saved):
    desk.write("plan.md", saved(PLAN))
    (desk.root / "plan.md").chmod(0o600)
    desk.sync()
    notes.add_tag(desk.actor, note_id=desk.notes()["plan.md"].id, tag="always-load")
    assert desk.settle() == [("written", "plan.md")]
    assert desk.read("plan.md") == saved(PLAN.replace("# green\n", "# green\n- always-load\n"))
    assert (desk.root / "plan.md").stat().st_mode & 0o777 == 0o600


def test_a_pin_in_daybook_and_an_edit_in_the_file_merge(desk, plan):
    notes.add_tag(desk.actor, note_id=plan.id, tag="always-load")
    desk.change("plan.md", "sencha", "gyokuro")
    assert desk.settle() == [("updated", "plan.md"), ("written", "plan.md")]
    note = desk.notes()["plan.md"]
    assert (note.body, note.tags) == ("Steep the gyokuro.\n", ["tea", "always-load"])
    assert desk.read("plan.md") == note.document.text


def test_a_conflict_keeps_both_texts_on_both_sides(desk, plan):
    notes.update_note(desk.actor, note_id=plan.id, body="From Daybook. #always-load")
    desk.change("plan.md", "Steep the sencha.\n", "From the file.")
    assert desk.settle() == [("conflict", "plan.md"), ("updated", "plan.md")]
    [copy] = [note for path, note in desk.notes().items() if path.startswith("plan (conflict ")]
    assert (copy.body, copy.tags, desk.notes()["plan.md"].body) == ("From Daybook.", ["tea"], "From the file.")
    assert desk.read(copy.path).endswith("From Daybook.")


@pytest.mark.parametrize("added", ["", "Then pour."])
def test_a_renamed_file_keeps_its_id(desk, plan, added):
    (desk.root / "plan.md").unlink()
    desk.write("new/steeping.md", PLAN + added)
    assert ("renamed", "new/steeping.md") in desk.settle()
    note = desk.notes()["new/steeping.md"]
    assert (note.id, note.title, note.body) == (plan.id, "steeping", plan.body + added)


def test_an_unrelated_new_file_is_no_rename(desk, plan):
    (desk.root / "plan.md").unlink()
    desk.write("new/plan.md", "Nothing alike.")
    assert desk.settle() == [("added", "new/plan.md"), ("trashed", "plan.md")]


def test_a_note_moved_in_daybook_moves_its_edited_file(desk, plan):
    notes.update_note(desk.actor, note_id=plan.id, path="done/")
    desk.change("plan.md", "sencha", "gyokuro")
    assert desk.settle() == [("moved", "done/plan.md"), ("updated", "done/plan.md")]
    assert sorted(desk.files()) == sorted(desk.notes()) == ["done/plan.md", "other.md"]


def test_notes_that_swap_paths_lose_nothing(desk, plan):
    other = desk.notes()["other.md"]
    for note, path in [(plan, "spare"), (other, "plan"), (plan, "other")]:
        notes.update_note(desk.actor, note_id=note.id, path=path)
    desk.settle()
    assert {path: desk.read(path) for path in desk.files()} == {p: n.document.text for p, n in desk.notes().items()}
    assert {(note.id, note.body) for note in desk.notes().values()} == {(plan.id, plan.body), (other.id, other.body)}


def test_a_deleted_file_goes_to_the_trash_and_can_come_back(desk, plan):
    (desk.root / "plan.md").unlink()
    assert desk.settle() == [("trashed", "plan.md")]
    assert list(desk.notes(trashed=True)) == ["plan.md"]
    desk.write("plan.md", PLAN)
    desk.settle()
    assert desk.notes()["plan.md"].id == plan.id


def test_a_trashed_note_frees_its_path(desk, plan):
    notes.trash_note(desk.actor, note_id=plan.id)
    notes.create_note(desk.actor, path="plan", body="A new plan.")
    assert desk.sync(dry_run=True) == desk.settle() == [("deleted", "plan.md"), ("written", "plan.md")]
    assert desk.read("plan.md") == "A new plan."


def test_an_edit_beats_a_deletion(desk, plan):
    notes.trash_note(desk.actor, note_id=plan.id)
    desk.change("plan.md", "sencha", "gyokuro")
    notes.update_note(desk.actor, note_id=desk.notes()["other.md"].id, body="Edited.")
    (desk.root / "other.md").unlink()
    assert desk.settle() == [("conflict", "other.md"), ("conflict", "plan.md")]
    assert (desk.notes()["plan.md"].body, desk.read("other.md")) == ("Steep the gyokuro.\n", "Edited.")


@pytest.mark.parametrize("missing", [False, True])
def test_an_empty_folder_trashes_nothing_without_a_flag(desk, plan, missing):
    def empty():
        shutil.rmtree(desk.root)
        if not missing:
            desk.write(".git/HEAD", "")

    empty()
    with pytest.raises(Conflict, match="--force"):
        desk.sync()
    assert desk.settle(reset=True) == [("written", "other.md"), ("written", "plan.md")]
    empty()
    assert desk.settle(force=True) == [("trashed", "other.md"), ("trashed", "plan.md")]


def test_an_old_copy_of_the_folder_is_brought_up_to_date(desk, plan, tmp_path):
    copy = Desk(desk.actor, shutil.copytree(desk.root, tmp_path / "copy"))
    notes.update_note(desk.actor, note_id=plan.id, body="Newer.")
    assert copy.settle() == [("written", "plan.md")]


def test_one_bad_file_never_stops_the_rest_or_loses_its_note(desk, plan, settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    desk.write("plan.md", "caf\xe9".encode("latin-1"))
    desk.write("other.md", "x" * 300_000)
    desk.write("nul.md", b"a\0b")
    desk.write("large.md", "x" * 101)
    desk.write("line\nbreak.md", "x")
    desk.write(os.fsdecode(b"\xff.md"), "x")
    desk.write("broken.md", "---\ntags: [a\n---\nText")
    os.mkfifo(desk.root / "pipe.md")
    outcomes = desk.settle()
    assert [event for event in outcomes if event[0] != "skipped"] == [("added", "broken.md"), ("warning", "broken.md")]
    assert len(outcomes) == 9
    assert {path: note.version for path, note in desk.notes().items()} == {"plan.md": 1, "other.md": 1, "broken.md": 1}


def test_symbolic_links_are_never_followed(desk, plan, tmp_path):
    outside = Desk(desk.actor, tmp_path / "outside")
    outside.write("private.md", "Private.")
    before = outside.files()
    (desk.root / "linked").symlink_to(outside.root)
    (desk.root / "plan.md").unlink()
    (desk.root / "plan.md").symlink_to(outside.root / "private.md")
    notes.update_note(desk.actor, note_id=plan.id, body="Changed.")
    notes.create_note(desk.actor, path="linked/new", body="New.")
    assert desk.settle() == [("skipped", "linked"), ("skipped", "plan.md")]
    with pytest.raises(OSError, match=r"Not a directory|symbolic links"):
        Folder(desk.root).create("linked/new.md", "As if the link had appeared after the scan.")
    assert outside.files() == before
    assert {note.body for note in desk.notes().values()} == {"Changed.", "New.", "Another note."}


def test_a_file_saved_during_the_sync_is_not_overwritten(desk, plan, monkeypatch):
    notes.update_note(desk.actor, note_id=plan.id, body="From Daybook.")
    scan = Folder.scan
    monkeypatch.setattr(Folder, "scan", lambda *args: (scan(*args), desk.write("plan.md", "Just typed.")))
    assert desk.sync() == [("skipped", "plan.md")]
    assert desk.read("plan.md") == "Just typed."


def test_an_erased_note_is_not_brought_back(desk, plan):
    notes.update_note(desk.actor, note_id=plan.id, body="A later version than the file's.")
    erase_note(desk.actor, note_id=plan.id)
    desk.write("renamed.md", "Steep the sencha.\r\n")
    assert desk.settle() == [("skipped", "plan.md"), ("skipped", "renamed.md")]
    assert list(desk.notes()) == ["other.md"]


def test_a_reader_may_not_sync(desk, teammate, team):
    change_role(desk.actor, space=team.id, username="teammate", role="reader")
    with pytest.raises(Forbidden):
        Desk(teammate, desk.root).sync(space="team")


def test_queries_dont_grow_with_the_files(desk):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            desk.sync()
        return len(captured)

    desk.write("first.md", "The first write to a space also looks up its tenant.")
    desk.sync()
    counts = []
    for size in (2, 30):
        for number in range(size):
            desk.write(f"{size}/{number}.md", f"Note {number}")
        counts.append((queries(), queries()))
    assert counts[0] == counts[1]


def test_the_command_and_its_dry_run(desk):
    def run(*flags):
        output = io.StringIO()
        call_command("vault", "sync", str(desk.root), "--user", "owner", *flags, stdout=output)
        return output.getvalue().splitlines()

    desk.write("plan.md", PLAN)
    notes.create_note(desk.actor, path="other", body="Other.")
    lines = ["added    plan.md", "written  other.md"]
    assert run("--dry-run") == [*lines, "Dry run, so nothing was changed: added 1, written 1, unchanged 0."]
    assert (list(desk.files()), list(desk.notes())) == (["plan.md"], ["other.md"])
    assert run() == [*lines, "Synced: added 1, written 1, unchanged 0."]
    assert run() == ["Synced: unchanged 2."]


def test_a_watch_wakes_for_either_side(desk, plan, monkeypatch):
    monkeypatch.setattr(watching, "POLL_MILLISECONDS", 400)
    looks = []

    def state():
        looks.append(None)
        assert len(looks) < 20, "The watch missed a change."
        return space_state(desk.actor)

    changes = watching.changes(desk.root, state)
    next(changes)
    notes.trash_note(desk.actor, note_id=plan.id)
    next(changes)
    desk.write("new.md", "New.")
    next(changes)
    changes.close()
    assert desk.sync() == [("added", "new.md"), ("deleted", "plan.md")]


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_on_both_sides_converge_and_lose_no_text(desk, seed):
    chance = random.Random(seed)
    names = [f"{letter}.md" for letter in "abcde"]
    typed = set()
    for turn in range(8):
        for step in range(4):
            path, other, text = *chance.sample(names, 2), f"text{turn}x{step}"
            file, note = desk.root / path, desk.notes().get(path)
            match chance.choice(["save", "save", "rename", "delete", "write", "write", "move", "trash"]):
                case "save":
                    desk.write(path, text)
                case "rename" if file.exists():
                    file.rename(desk.root / other)
                case "delete":
                    file.unlink(missing_ok=True)
                case "write" if note:
                    notes.update_note(desk.actor, note_id=note.id, body=text)
                case "write":
                    notes.create_note(desk.actor, path=path, body=text)
                case "move" if note and other not in desk.notes():
                    notes.update_note(desk.actor, note_id=note.id, path=other)
                case "trash" if note:
                    notes.trash_note(desk.actor, note_id=note.id)
        unsynced = {*map(desk.read, desk.files()), *(note.body for note in desk.notes().values())} - typed
        assert "skipped" not in dict(desk.settle(force=True))
        bodies = {path: note.body for path, note in desk.notes().items()}
        assert {path: desk.read(path) for path in desk.files()} == bodies
        assert unsynced <= set(bodies.values())
        typed |= unsynced
