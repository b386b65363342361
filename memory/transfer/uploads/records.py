"""Readers yield these types, and writers take them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Position:
    """A position says where to go on reading one file."""

    offset: int = 0  # In bytes.
    number: int = 0  # Lines or records read so far.
    items: int = 0  # How many items of the next record have been written.


@dataclass(frozen=True)
class Problem:
    place: str
    message: str


@dataclass(frozen=True)
class Said:
    """This is a message of a conversation, not yet checked or masked."""

    place: str
    conversation: str
    message: Mapping[str, Any]  # In the shape that `POST /rounds` takes.
    at: datetime | None = None  # With no zone, it is in the importer's.
    title: str = ""
    data_source: str = ""
    attached: Sequence[str] = ()  # The kind of each image, recording or file that came with it.
    first_read_as: "Said | None" = None  # It is set if the first release read the message differently.


@dataclass(frozen=True)
class Document:
    path: str
    data: bytes


@dataclass(frozen=True)
class Exported:
    """This is one JSON object from a file of Daybook's own export."""

    place: str
    file: str
    data: Mapping[str, Any]


Item = Said | Document | Exported | Problem


@dataclass(frozen=True)
class Record:
    """A record holds the items of one line, one exported conversation or one note's file."""

    items: Sequence[Item]
    end: Position


@dataclass(frozen=True)
class Outcome:
    """An outcome counts what a writer added, and lists what it couldn't."""

    conversations: int = 0
    messages: int = 0
    notes: int = 0
    others: int = 0  # Memories, signals, pins and the other rows of Daybook's own export.
    known: int = 0  # Left out because the space has them already.
    problems: Sequence[Problem] = ()
