"""What was sent along with a message leaves a word, and an export's other files are refused with what to send."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from memory.conversations.models import Stream
from memory.core.errors import Invalid
from memory.erasure.services import erase_stream
from tests.fixtures.people import api, pages
from tests.memory.transfer.imports import samples
from tests.memory.transfer.imports.helpers import imported, start, stored
from tests.memory.transfer.imports.samples import array, claude_message, event, lines, node, zipped

IMAGE = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://file-1"}
AUDIO = {"content_type": "audio_asset_pointer", "asset_pointer": "sediment://file-2"}
MIXED = {"content_type": "multimodal_text"}
MANIFEST = json.dumps(
    {
        "total_files": 2,
        "data_files": [
            {"category": name, "export_url": f"https://example.com/{name}", "filename": f"{name}-000.zip"}
            for name in ("light_metadata", "conversations")
        ],
    },
    indent=2,
).encode()


def test_chatgpt(owner):
    nodes = [
        node("1", "root", "user", IMAGE, **MIXED, metadata={"attachments": [{"id": "file-1", "name": "a.png"}]}),
        node("2", "1", "assistant", "A cat."),
        node("3", "2", "user", IMAGE, "Draw it.", **MIXED),
        node("4", "3", "tool", IMAGE, **MIXED, author={"role": "tool", "name": "dalle.text2im"}),
        node("5", "4", "user", "", metadata={"attachments": [{"id": "file-3", "name": "plan.pdf"}]}),
        node("6", "5", "tool", IMAGE, **MIXED, author={"role": "tool", "name": "file_search"}),
        node("7", "6", "user", AUDIO, **MIXED),
        node("8", "7", "user", {"content_type": "audio_transcription", "text": "Thanks"}, AUDIO, **MIXED),
    ]
    data = array(samples.chatgpt("c", *nodes, current="8"))
    imported(owner, data)
    assert stored("role", "content") == [
        ("user", "[image]"),
        ("assistant", "A cat."),
        ("user", "[image]\n\nDraw it."),
        ("assistant", "[image]"),
        ("user", "[file]"),
        ("user", "[audio]"),
        ("user", "Thanks"),
    ]
    assert imported(owner, data).messages == 0


def test_claude(owner):
    pasted = {"file_name": "plan.txt", "extracted_content": "Plan"}
    messages = [
        claude_message("1", "human", "", 1, files=[{"file_name": "a.PNG"}]),
        claude_message("2", "human", "Read it", 2, attachments=[pasted], files=[{"file_name": "plan.txt"}]),
        claude_message("3", "human", "", 3, content=[{"type": "image"}], files=[{"file_name": "b.jpg"}]),
    ]
    imported(owner, array(samples.claude(*messages)))
    assert stored() == ["[image]", "[file]\n\nRead it", "[image]"]


def test_claude_code(owner):
    seen = {"type": "tool_result", "content": [{"type": "image"}]}
    imported(owner, lines(*(event("user", [block]) for block in [{"type": "image"}, seen, {"type": "document"}])))
    assert stored() == ["[image]", "[document]"]


@pytest.mark.parametrize("erased", [False, True])
def test_a_chat_that_was_imported_without_its_images_gains_nothing(owner, erased):
    def chat(*parts):
        turns = [node("1", "root", "user", *parts), node("2", "1", "user", *parts, "What is it?")]
        return array(samples.chatgpt("c", *turns, node("3", "2", "user", *parts[: erased or 0]), current="3"))

    imported(owner, chat())
    if erased:
        erase_stream(owner, stream_id=Stream.objects.get().id)

    assert imported(owner, chat(IMAGE)).messages == 0
    assert stored() == ([] if erased else ["What is it?"])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("manifest-9d86-2026-09-10.json", MANIFEST),
        ("manifest-9d86.json", b'{"files": []}'),
        ("renamed.txt", MANIFEST),
        ("export.zip", zipped({"manifest-9d86.json": MANIFEST})),
        ("export.zip", zipped({"manifest-9d86.json": MANIFEST, "conversations-000.zip": zipped({"a": ""})})),
        ("light_metadata-000.zip", zipped({"users.json": "[]", "login_history.json": "[]"})),
        ("frames-000.zip", zipped({"artifacts/a/artifact.json": "{}"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_claudes_manifest_and_other_zips_are_refused_with_what_to_upload(owner, name, data):
    with pytest.raises(Invalid, match=r"Claude.*conversations-000\.zip"):
        start(owner, data, name)


def test_the_refusal_is_the_same_by_every_way_in(owner, tmp_path):
    def upload():
        return {"file": SimpleUploadedFile("manifest-1.json", MANIFEST), "space": owner.user.personal_space_id}

    reply = api(owner).post("/imports", upload(), format="multipart")
    assert (reply.status_code, "conversations-000.zip" in reply.text) == (400, True)
    assert "only lists" in pages(owner).post("/admin/memory/import/add/", upload()).text
    (path := tmp_path / "manifest-1.json").write_bytes(MANIFEST)
    with pytest.raises(Invalid, match=r"conversations-000\.zip"):
        call_command("import", path, user="owner")


def test_a_manifest_beside_the_conversations_is_passed_over(owner):
    chats = array(samples.claude(claude_message("1", "human", "Hi", 1)))
    assert imported(
        owner, zipped({"manifest-1.json": MANIFEST, "conversations-000/conversations.json": chats})
    ).messages
