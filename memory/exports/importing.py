"""Daybook's own export as a format of `memory.imports`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.utils.translation import gettext as _

from memory import registry
from memory.access import Actor
from memory.erasure.locks import lock_streams
from memory.errors import Invalid, TooLarge
from memory.exports import finishing, placing, preferences, values
from memory.exports.arrival import Arrival
from memory.exports.tables import FORMAT, MANIFEST, SETTINGS, VERSION, Table, tables
from memory.imports.models import Import
from memory.imports.parts import Part
from memory.imports.readers.json_values import read_values
from memory.imports.records import Exported, Item, Outcome, Position, Problem, Record
from memory.memories.ledger import open_ledger
from memory.notes.models import Note
from memory.rounds.models import Message, Thread


def select(parts: Sequence[Part]) -> list[Part]:
    """In the order of reading. The manifest comes last, and marks the end."""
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
    arrival, added, known = Arrival(actor, upload), Counter[object](), 0
    problems = [item for item in items if isinstance(item, Problem)]
    # An erasure takes the same locks, so it comes wholly before or after each batch.
    lock_streams([upload.space_id])
    with open_ledger(upload.space):
        for file, found in groupby((item for item in items if isinstance(item, Exported)), lambda item: item.file):
            records = list(found)
            if file == MANIFEST:
                finishing.finish(arrival)
            elif file == SETTINGS:
                problems += _apply_settings(arrival, records[0])
            else:
                table = tables()[file]
                placed = _place(arrival, table, records)
                added[table.model] += placed.added
                problems += placed.problems
                if registry.holdings[table.model].counted_as:
                    known += len(records) - placed.added - len(placed.problems)
    others = added.total() - added[Thread] - added[Message] - added[Note]
    return Outcome(added[Thread], added[Message], added[Note], others=others, known=known, problems=problems)


def _apply_settings(arrival: Arrival, record: Exported) -> list[Problem]:
    try:
        preferences.apply(arrival, record.data)
    except (Invalid, TooLarge) as error:
        return [Problem(record.place, error.message)]
    return []


def _place(arrival: Arrival, table: Table, records: Sequence[Exported]) -> placing.Placed:
    if table.port.needs_person and not arrival.actor.is_person:
        reason = _("An agent key may not add this. Import the file again as a person.")
        return placing.Placed(problems=[Problem(record.place, reason) for record in records])
    batch, problems = [], []
    for record in records:
        try:
            batch.append(values.decode(arrival, table, record.data, place=record.place))
        except (Invalid, TooLarge) as error:
            problems.append(Problem(record.place, error.message))
    placed = placing.place(arrival, table, batch)
    return placing.Placed(placed.added, problems + placed.problems)
