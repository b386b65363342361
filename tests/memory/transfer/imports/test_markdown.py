from zipfile import ZipInfo

import pytest

from memory.identity.models import Project
from memory.notes.models import Note
from memory.transfer.imports import batches
from memory.transfer.uploads import parts
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines, said, zipped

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


def test_notes_that_were_here_are_counted_beside_one_that_had_to_move(owner):
    imported(owner, zipped({"Tea.md": "Leaves", "Plan.md": "May", "memory/Mine.md": "An ordinary note"}))
    again = imported(owner, zipped({"Tea.md": "Leaves", "Plan.md": "June", "memory/Mine.md": "An ordinary note"}))
    assert (again.notes, again.known) == (1, 2)


def with_unmarked_names(encoding):
    """As macOS and Windows zip: a name's bytes, with no flag for their encoding."""
    data = zipped({number.ljust(len("笔记".encode(encoding)), "~") + ".md": number for number in "12"})
    for number, name in enumerate(["笔记", "日记"], start=1):
        spelled = name.encode(encoding)
        data = data.replace(str(number).encode().ljust(len(spelled), b"~"), spelled)
    return data


def test_names_in_utf8_are_read_though_the_zip_does_not_say_so(owner):
    assert imported(owner, with_unmarked_names("utf-8")).errors == []
    assert dict(Note.objects.values_list("body", "path")) == {"1": "笔记.md", "2": "日记.md"}


def test_names_in_a_local_encoding_lose_no_note_and_are_reported(owner):
    upload = imported(owner, with_unmarked_names("gbk"))
    assert sorted(Note.objects.values_list("body", flat=True)) == ["1", "2"]
    assert ["UTF-8" in error["message"] for error in upload.errors] == [True, True]


def test_a_name_that_zipfile_took_from_the_unicode_field_is_kept():
    """As Python does from 3.12 on, leaving the flag unset."""
    member = ZipInfo("笔记.md".encode("gbk").decode("cp437"))
    member.filename = "笔记.md"
    assert parts._name(member) == "笔记.md"
