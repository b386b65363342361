"""Makes candidates of the caller's own records. They are judged and never stored."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.utils.translation import gettext as _

from contexts.evidence import threads
from contexts.evidence.candidates import Candidate
from contexts.evidence.leads import Health, by_meaning, by_words
from memory.core.errors import Invalid, TooLarge
from memory.core.validators import Metadata, check_metadata, check_name, check_text
from memory.index.chunking import PIECE_LENGTH, Piece, split_text
from memory.index.entries import metadata_facets
from memory.language.folding import fold
from memory.search.filters import Filters

MAX_RECORDS = 5000
_ID_LENGTH = 1000
# Embedding more than this many would take longer than judging them.
_MOST_EMBEDDED = 600
# After a yes: how many of the user's next turns are read, and how many of the most alike.
_NEXT, _ALIKE = 12, 45
_LABELS = {
    "user": ("user", "human", "me", "用户", "用戶", "我", "ユーザー", "ユーザ", "私"),
    "assistant": ("assistant", "agent", "ai", "bot", "claude", "chatgpt", "助手", "助理", "アシスタント"),
    "tool": ("tool", "tool output", "tool result", "system", "工具", "系统", "系統", "ツール", "システム"),
}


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


def gather(records: Sequence[Record], question: str, filters: Filters, health: Health, *, room: int) -> list[Candidate]:
    """Records that have a role are read as a conversation, in the order given. A round has `room` for so many."""
    pieces = [piece for place, record in enumerate(records) for piece in _pieces(record, place)]
    passing = [passes(piece, filters) for piece in pieces]
    texts = [piece.excerpt for piece, kept in zip(pieces, passing, strict=True) if kept]
    leads = iter(by_words(question, texts))
    if room < len(texts) <= _MOST_EMBEDDED:
        leads = map(max, leads, by_meaning(question, texts, health))
    conversations: dict[str | None, list[Candidate | None]] = defaultdict(list)
    for piece, kept in zip(pieces, passing, strict=True):
        conversations[piece.thread].append(replace(piece, lead=next(leads)) if kept else None)
    alone = [piece for piece in conversations.pop(None, []) if piece]
    return alone + [turn for turns in conversations.values() for turn in threads.follow(turns)]


@dataclass(frozen=True)
class Given:
    candidates: Sequence[Candidate]

    def said_after(self, yes: Candidate, words: str) -> list[Candidate]:
        later = [each for each in self.candidates if each.voice == "user" and threads.is_later(each, yes)]
        later.sort(key=lambda each: (each.thread != yes.thread, each.sequence))
        return later[:_NEXT] + _most_alike(words, later[_NEXT:])[:_ALIKE]


def _most_alike(words: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    leads = by_words(words, [each.excerpt for each in candidates])
    return [each for lead, each in sorted(zip(leads, candidates, strict=True), key=lambda pair: -pair[0]) if lead]


def passes(candidate: Candidate, filters: Filters) -> bool:
    """What is not known of a candidate passes no filter on it."""
    at = candidate.at
    return (
        (not filters.since or (at is not None and at >= filters.since))
        and all(at is not None and at <= last for last in (filters.until, filters.as_of) if last)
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
    label, colon, _rest = fold(f"{record.speaker}:" if record.speaker else record.text[:40]).partition(":")
    return record.role or next((role for role, names in _LABELS.items() if colon and label.strip() in names), None)
