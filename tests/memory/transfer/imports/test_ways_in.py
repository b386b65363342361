import gzip
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from memory.identity.spaces.members import add_member
from memory.jobs.runner import run_to_end
from memory.transfer.uploads import parts
from memory.transfer.uploads.handlers import BoundedUploadHandler
from memory.transfer.uploads.models import Import
from tests.fixtures.people import agent, api, pages
from tests.memory.transfer.imports.helpers import imported, start, stored
from tests.memory.transfer.imports.samples import lines, said, zipped

TRANSCRIPT = lines(said("The kiln reaches 1200 degrees", id="m1", speaker="Mei"), "{oops")


def post(client, data=TRANSCRIPT, name="talk.jsonl", headers=None, **fields):
    body = {"file": SimpleUploadedFile(name, data), **fields}
    return client.post("/imports", body, format="multipart", headers=headers)


def test_an_agent_imports_follows_and_finds(owner, teammate):
    client = agent(owner)
    reply = post(client, me="Mei")
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    run_to_end("import")
    address = f"/imports/{reply.json()['id']}"
    upload = client.get(address).json()
    assert (upload["status"], upload["counts"]) == ("done", {"conversations": 1, "messages": 1, "notes": 0})
    assert [error["place"] for error in upload["errors"]] == ["line 2"]
    assert client.get("/imports").json()["results"] == [upload]
    assert client.post("/search", {"query": "kiln"}).json()["results"][0]["source_id"] == "m1"
    assert client.post(f"{address}/stop").status_code == 409
    assert api(teammate).get(address).status_code == 404
    assert api(teammate).get("/imports").json()["results"] == []


def test_importing_takes_the_right_to_write(owner, team, tenant_admin, outsider):
    add_member(owner, space=team.id, username="tenant-admin", role="reader")
    assert post(agent(owner, "read")).status_code == 403
    assert post(agent(owner, spaces=["team"])).status_code == 403
    assert post(api(tenant_admin), space="team").status_code == 403
    assert post(api(outsider), space=str(team.id)).status_code == 404
    assert not Import.objects.exists()
    assert api(tenant_admin).post(f"/imports/{start(owner, TRANSCRIPT, space='team').id}/stop").status_code == 403


def test_an_idempotency_key_starts_one_import(owner):
    first, second = (post(api(owner), headers={"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first["id"] == second["id"] == str(Import.objects.get().id)


REFUSED = {
    "png": (b"\x89PNG\r\n\x1a\n\0\0{" * 100, "a.png", 400, "Not a format"),
    "binary-as-markdown": (b"\x89PNG\r\n\x1a\n\0\0", "a.md", 400, "Not a format"),
    "csv": (b"role,content\nuser,Hi\n", "a.csv", 400, "Not a format"),
    "other-json": (b'[{"name": "Mei"}]', "conversations.json", 400, "Not a format"),
    "deep-json": (b'[{"a":' * 100_000, "a.json", 400, "too deeply"),
    "export-cut-short": (b'[{"title": "Trip", "mapp', "a.json", 400, "cut short"),
    "office": (zipped({"word/document.xml": "<w/>", "[Content_Types].xml": ""}), "a.docx", 400, "Not a format"),
    "empty-zip": (zipped({}), "a.zip", 400, "Not a format"),
    "empty": (b"", "a.jsonl", 400, "empty"),
    "blank": (b"\n\n", "a.jsonl", 400, "empty"),
    "utf-16": (TRANSCRIPT.decode().encode("utf-16"), "a.jsonl", 400, "UTF-16"),
    "gzip": (gzip.compress(TRANSCRIPT), "a.gz", 400, "gzip"),
    "nested": (zipped({"inner.zip": zipped({"a.jsonl": TRANSCRIPT})}), "a.zip", 400, "other zips"),
    "cut-short": (zipped({"a.jsonl": TRANSCRIPT})[:-30], "a.zip", 400, "damaged"),
    "bzip2": (zipped({"a.jsonl": TRANSCRIPT}, zipfile.ZIP_BZIP2), "a.zip", 400, "compression method"),
    "bomb": (zipped({"conversations.json": b" " * 20_000_000}), "a.zip", 413, "zip bomb"),
    "bomb-in-pieces": (zipped({f"{n}.md": b" " * 1_000_000 for n in range(20)}), "a.zip", 413, "zip bomb"),
}


@pytest.mark.parametrize(("data", "name", "status", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_cannot_be_imported_is_refused_at_once(owner, data, name, status, cause):
    reply = post(api(owner), data, name)
    assert reply.status_code == status
    assert cause in reply.json()["details"]["file"][0]
    assert not Import.objects.exists()


def test_the_size_limit_holds_for_the_file_and_for_what_it_unpacks_to(owner, settings):
    settings.DAYBOOK_MAX_IMPORT_BYTES = 1000
    for data in (TRANSCRIPT * 20, zipped({"a.jsonl": TRANSCRIPT * 20})):
        assert post(api(owner), data).status_code == 413


def test_an_upload_far_past_the_limit_is_refused_unread(owner, settings, monkeypatch):
    settings.DAYBOOK_MAX_IMPORT_BYTES = 1000
    monkeypatch.setattr(BoundedUploadHandler, "receive_data_chunk", lambda *args: pytest.fail("It was read."))
    assert post(api(owner), b"x" * 100_000).status_code == 413


def test_a_zip_of_too_many_files_is_refused(owner, monkeypatch):
    monkeypatch.setattr(parts, "LONGEST_ZIP_DIRECTORY", 1000)
    assert "too many files" in post(api(owner), zipped({f"{n}.md": "" for n in range(50)})).json()["message"]


def test_the_command_imports_to_the_end(owner, team, tmp_path, capsys):
    (file := tmp_path / "talk.jsonl").write_bytes(TRANSCRIPT)
    call_command("import", str(file), "--user", "owner", "--space", "team")
    printed = capsys.readouterr()
    assert "Messages: 1." in printed.out
    assert "line 2: Not valid JSON" in printed.err
    assert stored("space") == [team.id]


@pytest.mark.parametrize(("name", "cause"), [("missing", "No such file"), (".", "is a folder"), ("bad", "failed")])
def test_the_command_fails_in_one_sentence(owner, tmp_path, name, cause):
    (tmp_path / "bad").write_bytes(lines(said("x", at="soon")))
    with pytest.raises(CommandError, match=cause):
        call_command("import", str(tmp_path / name), "--user", "owner")


def test_the_admin_uploads_and_follows_until_it_is_done(owner):
    client = pages(owner)

    def upload(data):
        form = {"file": SimpleUploadedFile("talk.jsonl", data), "space": owner.user.personal_space_id}
        return client.post("/admin/memory/import/add/", form)

    assert "Not a format" in upload(b"plain words").text
    address = upload(TRANSCRIPT).url
    assert "hx-get" in client.get(address, headers={"HX-Request": "true"}).text
    run_to_end("import")
    fragment = client.get(address, headers={"HX-Request": "true"}).text
    assert "hx-get" not in fragment
    assert "line 2" in fragment
    assert "talk.jsonl" in client.get("/admin/memory/import/").text


def test_a_files_text_stays_text_in_the_admin(owner):
    upload = imported(owner, lines(said("x", at="<img src=x>")), "<img src=y>.jsonl")
    text = pages(owner).get(f"/admin/memory/import/{upload.id}/").text
    assert "&lt;img src=x&gt;" in text
    assert "<img src=x" not in text
    assert "<img src=y" not in text
