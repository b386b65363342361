"""The API's fields. A reply is a plain dict, and a newer server may add keys to it."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, TypedDict

Metadata = Mapping[str, str | int | float | bool | None]
Outcome = Literal["success", "refusal", "error"]


class Filters(TypedDict, total=False):
    space: str | None
    kinds: Sequence[Literal["note", "message", "memory"]] | None
    since: datetime | str | None
    until: datetime | str | None
    speaker: str | None
    role: str | None
    data_source: str | None
    project: str | None
    metadata: Metadata | None


class RecallFilters(Filters, total=False):
    as_of: date | str | None  # A date alone means the end of that day.


class Address(TypedDict, total=False):
    data_source: str | None
    conversation: str | None


class RoundFields(Address, total=False):
    project: str | None
    at: datetime | str | None
    metadata: Metadata | None
    receipts: Sequence[str] | None
    outcome: Outcome


class NoteFields(TypedDict, total=False):
    space: str | None
    path: str | None
    title: str | None
    tags: Sequence[str] | None
    front_matter: str | None
    metadata: Metadata | None


class _Value(TypedDict):
    value: float


class Amount(_Value, total=False):
    unit: str  # Such as GBP or km. Amounts of one unit are added up.


class MemoryFields(TypedDict, total=False):
    kind: str | None
    category: str | None
    space: str | None
    project: str | None
    data_source: str | None
    at: datetime | str | None
    metadata: Metadata | None
    happened_on: date | str | None  # This and an amount make it an event.
    amount: Amount | None


class Me(TypedDict):
    id: str
    username: str
    tenant: str
    timezone: str
    personal_space: str


class Status(TypedDict):
    pending: int
    embedder: str | None
    llm: str | None


class Handed(TypedDict):
    """Text for a prompt. Cite `receipt` when you record the round."""

    text: str
    tokens: int
    items: list[dict[str, Any]]
    receipt: str


class Signal(TypedDict):
    id: str
    kind: str
    text: str
    due: str | None  # Of a series, the next occurrence.
    until: str | None
    repeats: str | None  # An RRULE.
    status: str
    data_source: str | None
    project: str | None


class Recalled(Handed):
    truncated: bool
    degraded: bool  # A model was down, so it went by keywords, and finding nothing doesn't mean that nothing is known.


class Session(Handed):
    budget: int
    truncated: bool
    left_out: dict[str, int]
    profile: dict[str, Any]
    project: dict[str, Any] | None
    signals: list[Signal]


class Context(Recalled):
    missing: list[str]
    left_out: dict[str, int]


class History(TypedDict):
    text: str
    tokens: int
    rounds: int
    dropped: int
    shortened: int
    too_long: int


class Recorded(TypedDict):
    id: str | None
    session_id: str
    index: int | None
    stored: bool
    expires_at: str | None


class Hit(TypedDict):
    id: str
    kind: str
    source_id: str | None
    space: str
    text: str
    at: str
    speaker: str | None
    title: str | None
    path: str | None
    metadata: Metadata
    score: float


class Hits(list[Hit]):
    degraded = False  # As in `Recalled`.


class Note(TypedDict):
    id: str
    space: str
    path: str
    title: str
    body: str
    tags: list[str]
    front_matter: str
    metadata: Metadata
    version: int
    tokens: int
    created_at: str
    updated_at: str


class Doubt(TypedDict):
    quote: str
    at: str


class Memory(TypedDict):
    id: str
    text: str
    kind: str
    category: str
    importance: float
    confidence: float
    stage: str
    status: str
    kept: bool
    at: str
    ended_at: str | None
    superseded_by: str | None
    doubted_by: Doubt | None
    happened_on: str | None
    amount: Amount | None
    sources: list[dict[str, Any]]


class Project(TypedDict):
    id: str
    space: str
    path: str
    name: str
