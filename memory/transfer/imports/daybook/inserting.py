"""This module adds one batch of one table's rows to the space, leaving out those that it has, or has erased."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import DataError, IntegrityError, transaction
from django.db.models import CASCADE
from django.utils.translation import gettext as _

from memory.identity import access
from memory.suppression.tombstones import ROW, suppressed
from memory.transfer.exports.ports import Key
from memory.transfer.exports.tables import Reference, Table, table_of
from memory.transfer.imports.daybook.decoding import Incoming
from memory.transfer.uploads.loader import Loader
from memory.transfer.uploads.models import Alias
from memory.transfer.uploads.records import Problem


def insert(loader: Loader, table: Table, batch: Sequence[Incoming]) -> tuple[int, list[Problem]]:
    """Returns how many rows were added, and a problem for each that the database refused."""
    batch = list({incoming.exported_id: incoming for incoming in batch}.values())
    known = _known_by_id(loader, table, batch)
    new = _not_erased(loader, [incoming for incoming in batch if incoming.exported_id not in known])
    for reference in table.references:
        if not table.comes_later(reference):
            new = _resolve(loader, table, reference, new)
    if table.port.lock and new:
        table.port.lock([incoming.row for incoming in new])
    for key in table.keys:
        known |= _known_by_key(loader, table, key, new)
        new = [incoming for incoming in new if incoming.exported_id not in known]
    if table.parent and not table.port.joins_parent:
        new = _of_added_parents(loader, table, new)
    if table.port.admit and new:
        admitted = {row.id for row in table.port.admit(loader, [incoming.row for incoming in new])}
        new = [incoming for incoming in new if incoming.row.id in admitted]

    new, problems = _bulk_create(table, new)
    if table.port.settle and new:
        table.port.settle([incoming.row for incoming in new])
    _save_aliases(loader, table, batch, known=known, added={incoming.exported_id: incoming.row.id for incoming in new})
    return len(new), problems


def _known_by_id(loader: Loader, table: Table, batch: Sequence[Incoming]) -> dict[UUID, UUID]:
    """A row is known by its id if the export came from this very space, or has been imported before."""
    meant = {row_id: each.exported_id for each in batch for row_id in (each.exported_id, each.row.id)}
    return {
        meant[row_id]: row_id for row_id in loader.rows(table.model).filter(id__in=meant).values_list("id", flat=True)
    }


def _not_erased(loader: Loader, batch: Sequence[Incoming]) -> list[Incoming]:
    ids = [{str(incoming.exported_id), str(incoming.row.id)} for incoming in batch]
    erased = suppressed(loader.space.id, ROW, set().union(*ids))
    return [incoming for incoming, own in zip(batch, ids, strict=True) if not own & erased]


def _resolve(loader: Loader, table: Table, reference: Reference, batch: Sequence[Incoming]) -> list[Incoming]:
    """A row that depends on one which isn't here is left out, as it would have gone with it."""
    target = table_of(reference)
    wanted = {incoming.references[reference.name] for incoming in batch if reference.name in incoming.references}
    found = loader.resolve(target.model, wanted) if wanted else {}
    if reference.name in table.port.cites and (elsewhere := wanted - found.keys()):
        readable = access.readable(loader.actor, target.model).filter(id__in=elsewhere)
        found |= {row_id: row_id for row_id in readable.values_list("id", flat=True)}
    kept = []
    for incoming in batch:
        exported_id = incoming.references.get(reference.name)
        if exported_id in found:
            setattr(incoming.row, reference.attname, found[exported_id])
        elif exported_id and reference.remote_field.on_delete is CASCADE:
            continue
        kept.append(incoming)
    return kept


def _known_by_key(loader: Loader, table: Table, key: Key, batch: Sequence[Incoming]) -> dict[UUID, UUID]:
    columns = [column.attname for column in table.model._meta.fields if column.name in key.fields]
    keys = {incoming.exported_id: tuple(getattr(incoming.row, name) for name in columns) for incoming in batch}
    if not keys:
        return {}
    # Two rows of one export are two rows, however alike.
    brought = loader.upload.aliases.filter(table=table.name, added=True).values("row_id")
    rows = loader.rows(table.model).filter(key.condition).exclude(id__in=brought)
    for name, values in zip(columns, zip(*keys.values(), strict=True), strict=True):
        rows = rows if None in values else rows.filter(**{f"{name}__in": set(values)})
    here = {found[1:]: found[0] for found in rows.values_list("id", *columns)}
    return {exported_id: here[values] for exported_id, values in keys.items() if values in here}


def _of_added_parents(loader: Loader, table: Table, batch: Sequence[Incoming]) -> list[Incoming]:
    """A row that the space already had keeps its own history and sources, so the export's are left out."""
    column = f"{table.parent}_id"
    added = loader.added(getattr(incoming.row, column) for incoming in batch)
    return [incoming for incoming in batch if getattr(incoming.row, column) in added]


def _bulk_create(table: Table, batch: list[Incoming]) -> tuple[list[Incoming], list[Problem]]:
    """Halves a batch that the database refuses, until it has the rows at fault."""
    rows: list[Any] = [incoming.row for incoming in batch]
    try:
        with transaction.atomic():
            table.model._default_manager.bulk_create(rows)
    except (IntegrityError, DataError):
        if len(batch) == 1:
            return [], [Problem(batch[0].place, _("This row contradicts itself or another, and was left out."))]
        first, second = _bulk_create(table, batch[: len(batch) // 2]), _bulk_create(table, batch[len(batch) // 2 :])
        return first[0] + second[0], first[1] + second[1]
    return batch, []


def _save_aliases(
    loader: Loader, table: Table, batch: Sequence[Incoming], *, known: dict[UUID, UUID], added: dict[UUID, UUID]
) -> None:
    later = [reference.name for reference in table.references if table.comes_later(reference)]
    aliases = [
        Alias(
            upload=loader.upload,
            table=table.name,
            exported_id=incoming.exported_id,
            row_id=added.get(incoming.exported_id) or known.get(incoming.exported_id),
            added=incoming.exported_id in added,
            links={name: str(target) for name, target in incoming.references.items() if name in later},
        )
        for incoming in batch
    ]
    Alias.objects.bulk_create(aliases, ignore_conflicts=True)
