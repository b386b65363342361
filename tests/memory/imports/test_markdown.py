import pytest

from memory.imports import batches
from memory.notes.models import Note
from memory.spaces.models import Project
from tests.memory.imports.helpers import imported
from tests.memory.imports.samples import lines, said, zipped

QUOTES_A_TRANSCRIPT = b"# Format\n```\n" + lines(said("Hi")) + b"```\n"


@pytest.mark.parametrize(
    ("name", "data", "path"),
    [
        ("Tea.md", b"[[Leaves]] first", "Tea.md"),
        ("Tea.markdown", b"Leaves", "Tea.md"),
        ("upload", b"\xef\xbb\xbf---\r\ntags: [tea]\r\n---\r\nLeaves", "upload.md"),
        ("Format.md", QUOTES_A_TRANSCRIPT, "Format.md"),
    ],
)
def test_one_file_becomes_one_note(owner, name, data, path):
    upload = imported(owner, data, name)
    assert (upload.format, upload.status, upload.notes, Note.objects.get().path) == ("markdown", "done", 1, path)


def test_a_zipped_vault_goes_in_once_without_its_bad_files(owner, settings, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ITEMS", 20)
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    files = {
        "Tea.md": "Leaves",
        "Empty.md": "",
        "茶/緑茶.md": "緑茶",
        "Large.md": "x" * 101,
        "Huge.md": "x" * 2_000_000,
        "Latin.md": b"caf\xe9",
        ".trash/Old.md": "Old",
        "attachments/photo.png": b"\x89PNG",
        "attachments/talk.jsonl": lines(said("Hi")),
    }
    vault = zipped({f"My vault/{path}": data for path, data in files.items()})
    first, second = imported(owner, vault), imported(owner, vault)
    assert set(Note.objects.values_list("path", flat=True)) == {"Tea.md", "Empty.md", "茶/緑茶.md"}
    assert {error["place"] for error in first.errors} == {"Huge.md", "Large.md", "Latin.md"}
    assert (first.status, first.notes, second.status, second.notes, second.known) == ("done", 3, "done", 0, 3)


def test_a_vault_of_one_project_keeps_its_folder(owner):
    imported(owner, zipped({"shop/.daybook-project": "", "shop/Plan.md": "Open in May"}))
    assert (Project.objects.get().path, Note.objects.get().path) == ("shop", "shop/Plan.md")


def test_a_path_cannot_leave_the_vault(owner):
    upload = imported(owner, zipped({"Tea.md": "Leaves", "../Outside.md": "Out"}))
    assert (Note.objects.get().path, upload.errors[0]["place"]) == ("Tea.md", "../Outside.md")
