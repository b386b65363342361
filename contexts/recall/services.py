from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from uuid import UUID

from contexts.curation.copies import doubts_of_notes
from contexts.packing.blocks import check_budget
from contexts.recall import marks, memories, surroundings
from contexts.recall.bundle import Candidate, pack
from contexts.recall.excerpts import HIT, Excerpt
from contexts.receipts.models import Receipt
from contexts.receipts.services import issue_receipt
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.identity.spaces.projects import get_project
from memory.memories.doubts import Doubt
from memory.memories.services import mark_recalled
from memory.notes.models import FROM_MEMORY
from memory.search.services import CLEARLY_RELEVANT, MAX_LIMIT, NO_FILTERS, RELEVANT, Filters, Hit, search

DEFAULT_TOKENS = 4000

_TOKENS_PER_HIT = 25
# One hit gets its surroundings for each so many tokens of the budget, up to a limit.
_TOKENS_PER_CONTEXT, _HITS_WITH_CONTEXT = 1000, 10
_CONTEXT_DELAY = 4
_FROM_HIT = {field.name for field in fields(Excerpt)} - {"via", "text", "sequence", "outdated", "shorter", "doubts"}


@dataclass(frozen=True)
class Recalled:
    text: str
    tokens: int
    items: Sequence[Excerpt]
    receipt: UUID
    truncated: bool
    degraded: bool


@dataclass(frozen=True)
class Found:
    candidates: Sequence[Candidate] = ()
    degraded: bool = False


def recall(actor: Actor, *, query: str, max_tokens: int | None = None, filters: Filters = NO_FILTERS) -> Recalled:
    budget = DEFAULT_TOKENS if max_tokens is None else check_budget("max_tokens", max_tokens)
    project = get_project(actor, project=filters.project) if filters.project else None
    found = find_candidates(actor, query=query, filters=filters, project=project, max_tokens=budget)
    bundle = pack(found.candidates, max_tokens=budget, zone=actor.zone)
    count_use(bundle.excerpts)
    receipt = issue_receipt(
        actor,
        Receipt.Call.RECALL,
        bundle.excerpts,
        tokens=bundle.block.tokens,
        query=query,
        data_source=filters.data_source,
        project_id=project.id if project else None,
    )
    return Recalled(bundle.block.text, bundle.block.tokens, bundle.excerpts, receipt, bundle.truncated, found.degraded)


def find_candidates(actor: Actor, *, query: str, filters: Filters, project: Project | None, max_tokens: int) -> Found:
    """Candidates come best first. What surrounds the nth hit competes with the hit several times as far down."""
    limit = min(MAX_LIMIT, 10 + max_tokens // _TOKENS_PER_HIT)
    found = search(actor, query=query, filters=filters, limit=limit, unasked=True)
    relevant = [hit for hit in found if hit.relevance >= RELEVANT]
    notes = [(hit.id, hit.metadata.get(FROM_MEMORY), hit.text) for hit in relevant if hit.kind == "note"]
    doubted = doubts_of_notes(actor, notes, as_of=filters.as_of)
    hits = memories.as_recalled([_excerpt(hit, doubted.get(hit.id, ())) for hit in relevant], filters)
    places = {hit.id: place for place, hit in enumerate(hits, 1)}
    best = hits[: min(max(max_tokens // _TOKENS_PER_CONTEXT, 1), _HITS_WITH_CONTEXT)]
    around = [
        *surroundings.nearby_turns(best, filters, project),
        *surroundings.linked_notes(actor, best, filters, project),
    ]
    # A hit's own matching piece says more than its opening does.
    as_hit = {hit.id: hit for hit in hits}
    ranked = [(places[hit.id], Candidate(hit)) for hit in hits]
    ranked += [
        (places[hit_id] * _CONTEXT_DELAY, Candidate(as_hit.get(other.id, other), hit_id)) for hit_id, other in around
    ]
    in_order = [candidate for _place, candidate in sorted(ranked, key=lambda entry: entry[0])]
    return Found(marks.mark_messages(in_order, as_of=filters.as_of), found.degraded)


def count_use(excerpts: Iterable[Excerpt]) -> None:
    """Use keeps a memory from fading, so a near miss that was handed over just in case doesn't count."""
    if memory_ids := [each.id for each in excerpts if each.kind == "memory" and each.relevance >= CLEARLY_RELEVANT]:
        mark_recalled(memory_ids)


def _excerpt(hit: Hit, doubts: tuple[Doubt, ...]) -> Excerpt:
    text = f"…{hit.text}" if hit.start else hit.text
    shared = {name: getattr(hit, name) for name in _FROM_HIT}
    return Excerpt(via=HIT, text=text, sequence=hit.sequence or 0, doubts=doubts, **shared)
