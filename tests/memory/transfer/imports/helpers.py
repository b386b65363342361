import io

from memory.conversations.models import Message
from memory.jobs.runner import run_unit_to_end
from memory.transfer.imports.services import start_import


def start(actor, data, name="upload", **options):
    return start_import(actor, file=io.BytesIO(data), name=name, **options)


def finish(upload):
    run_unit_to_end("import", upload.id)
    upload.refresh_from_db()
    return upload


def imported(actor, data, name="upload", **options):
    return finish(start(actor, data, name, **options))


def stored(*fields):
    messages = Message.objects.order_by("thread__conversation", "sequence")
    return list(messages.values_list(*fields or ["content"], flat=len(fields) < 2))
