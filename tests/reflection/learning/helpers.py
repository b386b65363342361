import json

from django.core.files.uploadedfile import SimpleUploadedFile

from memory.jobs import runner
from tests.fixtures.people import api


def import_lines(actor, lines, **fields):
    """Imports one conversation, and reflects on it."""
    text = "\n".join(json.dumps({"conversation": "chat", **line}) for line in lines)
    upload = SimpleUploadedFile("chat.jsonl", text.encode())
    assert api(actor).post("/imports", {"file": upload, **fields}, format="multipart").status_code == 202
    runner.run_to_end("import")
    runner.run_to_end("reflect")
