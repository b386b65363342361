"""The import job reads the upload in batches, and then has its passages embedded, one slice at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.utils.translation import gettext

from memory.core.batching import batched
from memory.core.errors import DaybookError, Forbidden, NotFound, Unavailable
from memory.identity import access
from memory.identity.access import Actor
from memory.index import vectors
from memory.jobs import runner
from memory.jobs.definitions import Run
from memory.transfer.imports import progress, speakers
from memory.transfer.imports.batches import BATCH_ITEMS, Batch, batches
from memory.transfer.imports.formats import FORMATS
from memory.transfer.uploads import chunks
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.parts import DAMAGE, Part, damaged, open_parts
from memory.transfer.uploads.records import Position

SLICE_SECONDS = 3.0
# Finding the position in a large zip takes a while. A slice then works this many times as long, so little is wasted.
WORK_PER_SEEK = 3


def unfinished(forced: bool) -> list[object]:
    return list(Import.objects.filter(finished_at=None).order_by("created_at").values_list("id", flat=True))


def unfinished_imports(actor: Actor) -> int:
    return access.readable(actor, Import).filter(finished_at=None).count()


def tenant_of(unit: str) -> UUID | None:
    return Import.objects.filter(id=unit).values_list("space__tenant_id", flat=True).first()


def waits_on(unit: str) -> str:
    return vectors.waits_on(unit) if Import.objects.filter(id=unit, unread_parts=[]).exists() else ""


def work(run: Run) -> bool:
    upload = Import.objects.filter(id=run.unit, finished_at=None).first()
    if upload is None:
        return False
    try:
        if upload.unread_parts:
            return _read(upload, run)
        return _adopt(upload) if upload.speakers else _embed(upload)
    except (OperationalError, InterfaceError, Unavailable):
        raise  # The outage will pass, and the job is tried again.
    except DaybookError as error:
        _fail(upload, error.message)
    except DAMAGE:
        _fail(upload, damaged().message)
    except Exception:
        _fail(upload, gettext("Daybook failed on this file. The server's log has the cause."))
        raise
    return False


def _read(upload: Import, run: Run) -> bool:
    started, deadline = time.monotonic(), None
    kind = FORMATS[upload.format]
    parts = _unread_parts(upload)
    start = Position(upload.offset, upload.record_number, upload.item_number)
    records = (kind.read(part, Position() if index else start) for index, part in enumerate(parts))
    for batch in batches(records, start):
        now = time.monotonic()
        deadline = deadline or now + max(SLICE_SECONDS, (now - started) * WORK_PER_SEEK)
        with _locked(upload) as current:
            _write(current, batch, run)
            unread = [part.size for part in parts[len(parts) - len(current.unread_parts) :]]
            current.bytes_read = current.bytes_total - sum(unread) + current.offset
            if not current.unread_parts:
                _end_reading(current)
            current.save()
        if time.monotonic() >= deadline:
            break
    return True


def _unread_parts(upload: Import) -> list[Part]:
    parts = open_parts(chunks.open_stored(upload), upload.name)
    return [parts[index] for index in upload.unread_parts]


def _write(upload: Import, batch: Batch, run: Run) -> None:
    outcome = FORMATS[upload.format].write(_importer(upload), upload, batch.items)
    progress.add(upload, outcome)
    run.counts.update(messages=outcome.messages, notes=outcome.notes, errors=len(outcome.problems))
    upload.status = Import.Status.RUNNING
    upload.unread_parts = upload.unread_parts[batch.parts_finished :]
    upload.offset, upload.record_number, upload.item_number = astuple(batch.end)


def _importer(upload: Import) -> Actor:
    if upload.key and upload.key.revoked_at:
        raise Forbidden(gettext("The key that began this import was revoked."))
    if upload.user and upload.user.is_active:
        actor = Actor(upload.user, upload.key, upload.timezone)
        if access.may_write_in(actor, upload.space_id):
            return actor
    raise Forbidden(gettext("The person who began this import may no longer write to the space."))


def _end_reading(upload: Import) -> None:
    progress.report(upload, speakers.check_me(upload))
    chunks.discard(upload)
    upload.passages_total = upload.passages_left = vectors.owed([upload.space_id])


def _adopt(upload: Import) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    for message_ids in batched(speakers.to_adopt(upload), BATCH_ITEMS):
        with _locked(upload):
            speakers.adopt(message_ids)
        if time.monotonic() >= deadline:
            return True
    Import.objects.filter(id=upload.id).update(speakers=[])
    return True


def _embed(upload: Import) -> bool:
    brought_something = upload.messages or upload.notes or upload.others or upload.known
    left = vectors.owed([upload.space_id]) if brought_something else 0
    if left:
        runner.run_slice(vectors.JOB, upload.space_id)
        left = vectors.owed([upload.space_id])
    with _locked(upload) as current:
        current.passages_left = left
        if left:
            current.save()
        else:
            failed = current.error_count and not brought_something
            progress.finish(current, Import.Status.FAILED if failed else Import.Status.DONE)
    return bool(left)


def _fail(upload: Import, reason: str) -> None:
    with suppress(NotFound), _locked(upload) as current:
        progress.fail(current, reason)


@contextmanager
def _locked(upload: Import) -> Iterator[Import]:
    """Raises `NotFound` if the import was stopped or erased meanwhile."""
    with transaction.atomic():
        yield access.get(Import.objects.select_for_update(no_key=True).filter(finished_at=None), upload.id)
