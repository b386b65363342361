"""This module has the `select`, `read` and `write` that `imports/formats.py` lists for Daybook's own export."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from django.utils.translation import gettext as _

from memory.conversations.models import Message, Thread
from memory.core.base_models import Row
from memory.core.errors import Invalid, TooLarge
from memory.identity import data_policy
from memory.identity.access import Actor
from memory.memories.ledger import open_ledger
from memory.notes.models import Note
from memory.transfer.exports.tables import FORMAT, MANIFEST, SETTINGS, VERSION, Table, tables
from memory.transfer.imports.daybook import decoding, excluded_rows, inserting, last_pass, settings_file
from memory.transfer.uploads.json_values import read_values
from memory.transfer.uploads.loader import Loader
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.parts import Part
from memory.transfer.uploads.records import Exported, Item, Outcome, Position, Problem, Record

_COUNTS: dict[type[Row], str] = {Thread: "conversations", Message: "messages", Note: "notes"}


# These run once every row of an export has been read. `config.wiring.hooks` fills the list.
all_read_hooks: list[Callable[[Loader], None]] = []


def select(parts: Sequence[Part]) -> list[Part]:
    """Returns the files in the order of reading. The manifest comes last, and marks the end."""
    named = {part.name: part for part in parts}
    if MANIFEST not in named or FORMAT.encode() not in named[MANIFEST].head():
        return []
    manifest = next((value.data for value in read_values(named[MANIFEST], Position())), None)
    if not isinstance(manifest, dict) or type(manifest.get("version")) is not int:
        raise Invalid("file", _("The export's manifest.json is damaged."))
    if manifest["version"] > VERSION:
        raise Invalid("file", _("A newer Daybook made this export. Upgrade before importing it."))
    listed = manifest.get("rows")
    if isinstance(listed, dict) and (missing := [name for name in tables() if name in listed and name not in named]):
        raise Invalid("file", _("The export lacks %(name)s, which its manifest lists.") % {"name": missing[0]})
    unknown = [name for name in named if name.startswith("data/") and name.endswith(".jsonl") and name not in tables()]
    wanted = [SETTINGS, *(name for name, table in tables().items() if table.is_imported), *unknown, MANIFEST]
    return [named[name] for name in wanted if name in named]


def read(part: Part, start: Position) -> Iterator[Record]:
    if part.name not in (SETTINGS, MANIFEST, *tables()):
        if not start.offset:
            problem = Problem(part.name, _("This Daybook doesn't know these rows. A newer one may."))
            yield Record([problem], Position(part.size))
        return
    for value in read_values(part, start):
        if value.blank:
            yield Record([], value.end)
        elif isinstance(value.data, dict):
            yield Record([Exported(value.place, part.name, value.data)], value.end)
        else:
            yield Record([Problem(value.place, value.fault or _("Not a JSON object."))], value.end)


def write(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    """A batch holds the rows of one file, and takes only the locks that those need."""
    loader = Loader(actor, upload)
    problems = [item for item in items if isinstance(item, Problem)]
    if not (records := [item for item in items if isinstance(item, Exported)]):
        return Outcome(problems=problems)
    if records[0].file == SETTINGS:
        return Outcome(problems=problems + _apply_settings(loader, records[0]))
    if records[0].file == MANIFEST:
        for hook in all_read_hooks:
            hook(loader)
        dropped = last_pass.finish(loader)
        # Some of the dropped rows may have been added by an earlier import that was stopped.
        threads, others = min(dropped.pop(Thread), upload.conversations), min(dropped.total(), upload.others)
        return Outcome(conversations=-threads, others=-others, problems=problems)
    table = tables()[records[0].file]
    added, refused = _load(loader, table, excluded_rows.without_excluded(loader, table, records))
    is_counted = data_policy.policies[table.model].counted_as
    known = len(records) - added - len(refused) if is_counted else 0
    counts: dict[str, Any] = {_COUNTS.get(table.model, "others"): added}
    return Outcome(known=known, problems=problems + refused, **counts)


def _apply_settings(loader: Loader, record: Exported) -> list[Problem]:
    try:
        settings_file.apply(loader, record.data)
    except (Invalid, TooLarge) as error:
        return [Problem(record.place, error.message)]
    return []


def _load(loader: Loader, table: Table, records: Sequence[Exported]) -> tuple[int, list[Problem]]:
    if table.port.needs_person and not loader.actor.is_person:
        reason = _("An agent key may not add this. Import the file again as a person.")
        return 0, [Problem(record.place, reason) for record in records]
    batch, problems = [], []
    for record in records:
        try:
            batch.append(decoding.decode(loader, table, record.data, place=record.place))
        except (Invalid, TooLarge) as error:
            problems.append(Problem(record.place, error.message))
    with open_ledger(loader.space) if table.port.needs_ledger else nullcontext():
        added, refused = inserting.insert(loader, table, batch)
    return added, problems + refused
