"""Makes candidates of the caller's own records. They are judged and never stored."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.utils.translation import gettext as _

from contexts.evidence import threads
from contexts.evidence.candidates import Candidate
from contexts.evidence.cues import plain, says
from contexts.evidence.similarity import by_words, calibrated
from memory.core.errors import Invalid, TooLarge
from memory.core.validators import Metadata, check_metadata, check_name, check_text
from memory.index.chunking import PIECE_LENGTH, Piece, split_text
from memory.index.entries import metadata_facets
from memory.language.folding import fold
from memory.search.filters import Filters

MAX_RECORDS = 5000
_ID_LENGTH = 1000


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    source_id: str | None = None
    role: str | None = None
    speaker: str | None = None
    at: datetime | None = None
    data_source: str | None = None
    conversation: str | None = None
    path: str | None = None
    lines: Sequence[int] | None = None  # The first and the last that it takes up in the file at `path`.
    metadata: Metadata = field(default_factory=dict)


def check(records: Sequence[Record], filters: Filters) -> None:
    filters.check()
    for name in ("space", "project", "kinds"):
        if getattr(filters, name):
            raise Invalid(name, _("Applies to what Daybook holds, so it can't go with records."))
    check_count(len(records))
    seen = set()
    for place, record in enumerate(records):
        if check_name(f"records.{place}.id", record.id, length=_ID_LENGTH) in seen:
            raise Invalid(f"records.{place}.id", _("Another record has the same id."))
        seen.add(record.id)
        check_text(f"records.{place}.text", record.text)
        check_metadata(f"records.{place}.metadata", record.metadata)


def check_count(count: int) -> None:
    if count > MAX_RECORDS:
        reason = _("More than the limit of %(limit)s records.") % {"limit": f"{MAX_RECORDS:,}"}
        raise TooLarge.of("records", reason)


def gather(records: Sequence[Record], subject: str, filters: Filters) -> list[Candidate]:
    """Records that have a role are read as a conversation, in the order given."""
    pieces = [piece for place, record in enumerate(records) for piece in _pieces(record, place)]
    passing = [passes(piece, filters) for piece in pieces]
    shares = iter(by_words(subject, [piece.excerpt for piece, kept in zip(pieces, passing, strict=True) if kept]))
    conversations: dict[str | None, list[Candidate | None]] = defaultdict(list)
    for piece, kept in zip(pieces, passing, strict=True):
        conversations[piece.thread].append(replace(piece, lead=calibrated(next(shares))) if kept else None)
    alone = [piece for piece in conversations.pop(None, []) if piece]
    return alone + [turn for turns in conversations.values() for turn in threads.follow(turns, subject)]


def passes(candidate: Candidate, filters: Filters) -> bool:
    """What is not known of a candidate passes no filter on it."""
    at = candidate.at
    return (
        (not filters.since or (at is not None and at >= filters.since))
        and (not filters.until or (at is not None and at <= filters.until))
        and (not filters.speaker or fold(filters.speaker) == fold(candidate.speaker or ""))
        and (not filters.role or filters.role == candidate.role)
        and (not filters.data_source or filters.data_source == candidate.data_source)
        and set(metadata_facets(filters.metadata)) <= set(metadata_facets(candidate.metadata))
    )


def _pieces(record: Record, place: int) -> Iterator[Candidate]:
    digest, role = hashlib.sha256(record.text.encode()).hexdigest(), _role(record)
    for piece in split_text(record.text) if len(record.text) > PIECE_LENGTH else [Piece(0, record.text)]:
        yield Candidate(
            record.id,
            "record",
            piece.text,
            digest,
            start=piece.start,
            source_id=record.source_id or record.id,
            speaker=record.speaker,
            role=role,
            at=record.at,
            metadata=record.metadata,
            data_source=record.data_source,
            conversation=record.conversation,
            path=record.path,
            lines=(record.lines[0], record.lines[1]) if record.lines else None,
            thread=repr((record.path, record.conversation)) if role else None,
            sequence=place,
        )


def _role(record: Record) -> str | None:
    """A record with no role takes one from its speaker, or from a label such as "Assistant:"."""
    label = plain(f"{record.speaker}:" if record.speaker else record.text[:40].lstrip())
    return record.role or next((role for role in ("user", "assistant", "tool") if says(f"{role}_label", label)), None)
