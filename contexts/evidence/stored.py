"""Makes candidates of the hits of a search, and of the turns around them that pass the same filters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db.models import Exists, Func, OuterRef, Q, TextField
from django.db.models.functions import Left, Length

from contexts.evidence import threads
from contexts.evidence.candidates import LIKELY, Candidate
from contexts.evidence.cues import topic_terms
from contexts.evidence.records import passes
from contexts.evidence.similarity import Health, calibrated
from memory.conversations.models import Message
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import get_project
from memory.index.chunking import PIECE_LENGTH
from memory.index.models import Passage
from memory.memories.models import Memory, MemorySource
from memory.notes.models import Note
from memory.search import services as search
from memory.search.filters import Filters
from memory.search.hits import Hit

# How many of the best messages have their conversation read on, and how far.
_FOLLOWED, _TURNS_AFTER = 8, 12
_TOOL_HITS, _BEST = 8, 3


class _Sha256(Func):
    template = "encode(sha256(convert_to(%(expressions)s, 'UTF8')), 'hex')"
    output_field = TextField()


def gather(actor: Actor, subject: str, filters: Filters, health: Health, *, depth: int, wide: bool) -> list[Candidate]:
    """`wide` is for a question about a decision: it also takes the turns close to each lead."""
    hits = search.search(actor, query=subject, filters=filters, limit=min(depth, search.MAX_LIMIT))
    health.degraded |= hits.degraded
    # Notes and memories that rank higher must not hide the conversation behind them.
    best = {hit.id for hit in (*hits[:_BEST], *[hit for hit in hits if hit.kind == "message"][:_BEST])}
    hits[:] = [_given_benefit(hit, subject) if hit.id in best else hit for hit in hits]
    leads = {hit.id: _lead(hit, hits[0].score) for hit in hits}
    # Search leaves out what tools returned unless asked, and that is where attempts show.
    if not filters.role and (not filters.kinds or "message" in filters.kinds):
        outputs = search.search(actor, query=subject, filters=replace(filters, role="tool"), limit=_TOOL_HITS)
        leads |= {hit.id: _lead(replace(hit, score=0), 1) for hit in outputs}
        health.degraded |= outputs.degraded
        hits += outputs
    found = {hit.id: _candidate(hit, leads[hit.id]) for hit in hits}
    messages = sorted((hit for hit in hits if hit.kind == "message"), key=lambda hit: -leads[hit.id])
    turns = []
    for stretch in _stretches(actor, messages, found, filters):
        followed = list(threads.follow(stretch, subject))
        near = threads.widen(followed) if wide else followed
        turns += [turn for turn in near if turn.lead >= LIKELY or UUID(turn.id) in found]
    return [*turns, *_notes(actor, found), *_memories(actor, found), *_episodes(found)]


def _given_benefit(hit: Hit, subject: str) -> Hit:
    """A wordy question thins out relevance. One of the best hits that shares several of its keywords still counts."""
    shares_several = len(topic_terms(hit.text) & topic_terms(subject)) >= 2
    is_close = shares_several and search.RELEVANT / 2 <= hit.relevance < search.RELEVANT
    return replace(hit, relevance=search.RELEVANT) if is_close else hit


def _lead(hit: Hit, best: float) -> float:
    """Relevance says whether it is related at all. Among those that are, the ranker knows best."""
    related = calibrated(hit.relevance)
    if related < LIKELY:
        return related
    return LIKELY + 0.5 * (related - LIKELY) + 0.25 * hit.score / max(best, hit.score, 1e-6)


def _candidate(hit: Hit, lead: float) -> Candidate:
    shared = ("start", "source_id", "speaker", "role", "at", "metadata", "space", "data_source", "conversation")
    facts = {name: getattr(hit, name) for name in (*shared, "title", "path", "status")}
    return Candidate(str(hit.id), hit.kind, hit.text, "", lead=lead, **facts)


def _notes(actor: Actor, found: dict[UUID, Candidate]) -> Iterator[Candidate]:
    ids = [note_id for note_id, candidate in found.items() if candidate.origin == "note"]
    for note_id, digest in access.readable(actor, Note).filter(id__in=ids).values_list("id", _Sha256("body")):
        yield replace(found[note_id], sha256=digest)


def _memories(actor: Actor, found: dict[UUID, Candidate]) -> Iterator[Candidate]:
    ids = [memory_id for memory_id, candidate in found.items() if candidate.origin == "memory"]
    sources = defaultdict(list)
    cited = MemorySource.objects.filter(memory__in=ids, message__space__in=access.readable_space_ids(actor))
    for memory_id, message_id in cited.order_by("at").values_list("memory_id", "message_id"):
        sources[memory_id].append(str(message_id))
    memories = access.readable(actor, Memory).filter(id__in=ids)
    for memory_id, digest, successor, day in memories.values_list(
        "id", _Sha256("text"), "superseded_by_id", "happened_on"
    ):
        yield replace(
            found[memory_id],
            sha256=digest,
            sources=tuple(sources[memory_id]),
            superseded_by=str(successor) if successor else None,
            happened_on=day,
        )


def _episodes(found: dict[UUID, Candidate]) -> Iterator[Candidate]:
    for candidate in found.values():
        if candidate.origin == "episode":
            yield replace(candidate, sha256=sha256(candidate.excerpt.encode()).hexdigest())


def _stretches(
    actor: Actor, hits: Sequence[Hit], found: dict[UUID, Candidate], filters: Filters
) -> list[list[Candidate | None]]:
    """Returns unbroken runs of turns around the hits, with None for a turn that is out of scope."""
    project_id = get_project(actor, project=filters.project).id if filters.project else None
    hit_in = {hit.thread_id: found[hit.id] for hit in hits}
    stretches: list[list[Candidate | None]] = []
    last = None
    for row in _rows_around(actor, hits, found):
        if last != (row["thread_id"], row["sequence"] - 1):
            stretches.append([])
        last = row["thread_id"], row["sequence"]
        if not row["opening"].strip() and row["id"] not in found:
            continue
        turn = found.get(row["id"]) or _neighbour(row, hit_in[row["thread_id"]])
        if row["length"] <= PIECE_LENGTH:
            turn = replace(turn, excerpt=row["opening"], start=0)
        in_scope = row["id"] in found or (
            row["indexed"]
            and row["role"] != Message.Role.SYSTEM
            and project_id in (None, row["round__project_id"])
            and passes(turn, filters)
        )
        placed = replace(turn, sha256=row["digest"], thread=str(row["thread_id"]), sequence=row["sequence"])
        stretches[-1].append(placed if in_scope else None)
    return stretches


def _rows_around(actor: Actor, hits: Sequence[Hit], found: dict[UUID, Candidate]) -> list[dict[str, Any]]:
    wanted: dict[UUID | None, set[int]] = defaultdict(set)
    for place, hit in enumerate(hits):
        is_lead, sequence = found[hit.id].lead >= LIKELY, hit.sequence or 0
        after = _TURNS_AFTER if is_lead and place < _FOLLOWED else 0
        wanted[hit.thread_id].update(range(sequence - (threads.TURNS_BEFORE if is_lead else 1), sequence + after + 1))
    near = Q(pk__in=[])
    for thread_id, sequences in wanted.items():
        near |= Q(thread_id=thread_id, sequence__in=sequences)
    rows = access.readable(actor, Message).filter(near).order_by("thread_id", "sequence")
    columns = ("id", "thread_id", "sequence", "role", "speaker", "source_id", "at", "metadata")
    values = rows.values(
        *columns,
        "round__metadata",
        "round__project_id",
        opening=Left("content", PIECE_LENGTH),
        length=Length("content"),
        digest=_Sha256("content"),
        # The messages of a round that is marked as an error are out of the index.
        indexed=Exists(Passage.objects.filter(message=OuterRef("id"))),
    )
    return [dict(row) for row in values]


def _neighbour(row: dict[str, Any], hit: Candidate) -> Candidate:
    return replace(
        hit,
        id=str(row["id"]),
        excerpt=row["opening"],
        start=0,
        source_id=row["source_id"] or None,
        speaker=row["speaker"] or None,
        role=row["role"],
        at=row["at"],
        metadata=row["round__metadata"] | row["metadata"],
        lead=0.0,
    )
