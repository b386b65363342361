"""This module writes an export as a stream of bytes, holding little more than one row at a time."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from importlib.resources import files
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory.core.base_models import Row
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Policy, Space, User
from memory.memories.models import Memory
from memory.notes.models import Note, Revision
from memory.transfer.exports.tables import FORMAT, MANIFEST, OWNER, SETTINGS, VERSION, Table, tables

CHUNK_BYTES = 64 * 1024
ROWS_AT_ONCE = 100

File = tuple[str, Iterable[str]]


class _Sink:
    """This file has no `seek`, so that `zipfile` never goes back to what was sent."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: bytes) -> int:
        self.held += data
        return len(data)

    def flush(self) -> None:
        """Nothing is sent until it is taken."""

    def take(self) -> bytes:
        taken, self.held = bytes(self.held), bytearray()
        return taken


def stream(actor: Actor) -> Iterator[bytes]:
    """The whole export is read from one snapshot, so every reference in it holds."""
    sink, is_outermost = _Sink(), not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        with ZipFile(cast(IO[bytes], sink), "w") as archive:
            for name, pieces in _files(actor):
                entry = ZipInfo(name, timezone.now().timetuple()[:6])
                entry.compress_type = ZIP_DEFLATED
                with archive.open(entry, "w", force_zip64=name.endswith(".jsonl")) as file:
                    for piece in pieces:
                        file.write(piece.encode())
                        if len(sink.held) >= CHUNK_BYTES:
                            yield sink.take()
    yield sink.take()


def _files(actor: Actor) -> Iterator[File]:
    user = actor.user
    space = Space.objects.get(id=user.personal_space_id)
    rows = {
        table: table.model._default_manager.filter(**{table.model.space_path: space.id}) for table in tables().values()
    }
    revisions = Revision.objects.filter(access.revision_filter(actor))
    rows[Table(Revision)] = revisions.filter(note__space=space)  # A note moved here may have a past that isn't theirs.
    counts = {table.file: count for table, found in rows.items() if (count := found.count())}
    manifest = {"format": FORMAT, "version": VERSION, "exported_at": timezone.now(), "user": user.name, "rows": counts}
    yield MANIFEST, [_json(manifest, indent=2)]
    yield "README.txt", [files(__package__).joinpath("readme.txt").read_text()]
    yield SETTINGS, [_json(_settings(user, space), indent=2)]
    for table, found in rows.items():
        if table.file in counts:
            yield table.file, _lines(table, table.port.ordered(found).iterator(ROWS_AT_ONCE), user)
    yield from _markdown("notes", Note.objects.filter(space=space))
    if (moved := revisions.filter(space=space).exclude(note__space=space).order_by("note", "version")).exists():
        yield "moved/revision.jsonl", _lines(Table(Revision), moved.iterator(ROWS_AT_ONCE), user)
    for shared in access.readable_spaces(actor).exclude(id=space.id).order_by("slug"):
        yield from _markdown(f"shared/{shared.slug}/notes", Note.objects.filter(space=shared, author=user))
        if (memories := Memory.objects.filter(space=shared, author=user).order_by("created_at", "id")).exists():
            yield f"shared/{shared.slug}/memory.jsonl", _lines(Table(Memory), memories.iterator(ROWS_AT_ONCE), user)


def _markdown(folder: str, notes: QuerySet[Note]) -> Iterator[File]:
    for note in notes.filter(trashed_at=None).order_by("path").iterator(ROWS_AT_ONCE):
        yield f"{folder}/{note.path}", [note.document.text]


def _settings(user: User, space: Space) -> dict[str, Any]:
    """A managed user's policy is their application's, not theirs."""
    policy = {} if space.application_id else {field.name: getattr(space, field.name) for field in Policy._meta.fields}
    return {"email": user.email, "timezone": user.timezone, "language": user.language, **policy}


def _lines(table: Table, rows: Iterable[Row], user: User) -> Iterator[str]:
    names = [*(column.name for column in table.columns), *table.port.computed]
    for row in rows:
        record = {name: getattr(row, name) for name in names}
        record |= {column.name: getattr(row, column.attname) for column in table.references}
        record |= {column.name: OWNER if getattr(row, column.attname) == user.id else None for column in table.people}
        yield _json(record)


def _json(value: object, *, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=_text) + "\n"


def _text(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
