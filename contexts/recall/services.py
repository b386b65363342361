from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from uuid import UUID

from contexts.curation.copies import doubts_of_notes
from contexts.packing.blocks import Block, check_budget
from contexts.recall import marks, memories, retention, surroundings
from contexts.recall.bundle import NOTHING, Candidate, pack
from contexts.recall.excerpts import HIT, Excerpt
from contexts.recall.gathering import gather
from contexts.recall.questions import Question, read_question
from contexts.recall.quoting import fuller_first, with_quotes, without_retold
from contexts.recall.tallies import Tally
from contexts.receipts.models import Receipt
from contexts.receipts.services import issue_receipt
from memory.core.validators import check_query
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
_UNLIKELY_KEPT = 20
_FROM_HIT = ({each.name for each in fields(Excerpt)} & {each.name for each in fields(Hit)}) - {"text", "sequence"}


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
    tallies: Sequence[Tally] = ()
    notice: Block = NOTHING
    degraded: bool = False


def recall(actor: Actor, *, query: str, max_tokens: int | None = None, filters: Filters = NO_FILTERS) -> Recalled:
    budget = DEFAULT_TOKENS if max_tokens is None else check_budget("max_tokens", max_tokens)
    project = get_project(actor, project=filters.project) if filters.project else None
    check_query("query", query)
    filters.check()
    found = find_candidates(actor, query=query, filters=filters, project=project, max_tokens=budget)
    bundle = pack(found.candidates, max_tokens=budget, zone=actor.zone, tallies=found.tallies, notice=found.notice)
    count_use([*bundle.excerpts, *bundle.repeats])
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


def find_candidates(
    actor: Actor,
    *,
    query: str,
    filters: Filters,
    project: Project | None,
    max_tokens: int,
    earlier_turns: Callable[[], str] = str,
) -> Found:
    """Candidates come best first. `earlier_turns` gives the words before the query, for one that needs them."""
    limit, degraded = min(MAX_LIMIT, 10 + max_tokens // _TOKENS_PER_HIT), False

    def search_for(words: str, within: Filters) -> list[Excerpt]:
        nonlocal degraded
        found = search(actor, query=words, filters=within, limit=limit, unasked=True, episodes=True)
        degraded = found.degraded
        return _as_excerpts(actor, found, within)

    question = read_question(actor, query, filters, project)
    gathered = gather(question, search_for, earlier_turns)
    counted = [event for tally in gathered.tallies for event in tally.events]
    quoting = {each.id: each.quotes for each in with_quotes([*counted, *gathered.known, *gathered.hits])}

    def quoted(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
        return [replace(each, quotes=quoting[each.id]) for each in excerpts]

    hits = _with_surroundings(question, quoted(without_retold(gathered.hits, [*counted, *gathered.known])), max_tokens)
    candidates = marks.mark([*map(Candidate, quoted(gathered.known)), *hits], as_of=filters.as_of)
    tallies = [replace(tally, events=quoted(tally.events)) for tally in gathered.tallies]
    notice = retention.notice(question, [*counted, *gathered.known, *gathered.hits])
    return Found(fuller_first(candidates), tallies, notice, degraded)


def _as_excerpts(actor: Actor, hits: Sequence[Hit], filters: Filters) -> list[Excerpt]:
    """The first few are kept however unlikely, for the reader to judge."""
    hits = [hit for place, hit in enumerate(hits) if hit.relevance >= RELEVANT or place < _UNLIKELY_KEPT]
    notes = [(hit.id, hit.metadata.get(FROM_MEMORY), hit.text) for hit in hits if hit.kind == "note"]
    doubted = doubts_of_notes(actor, notes, as_of=filters.as_of)
    return memories.as_recalled([_excerpt(hit, doubted.get(hit.id, ())) for hit in hits], filters)


def _with_surroundings(question: Question, hits: Sequence[Excerpt], max_tokens: int) -> list[Candidate]:
    """What surrounds the nth hit competes with the hit several times as far down."""
    places = {hit.id: place for place, hit in enumerate(hits, 1)}
    best = hits[: min(max(max_tokens // _TOKENS_PER_CONTEXT, 1), _HITS_WITH_CONTEXT)]
    around = [
        *surroundings.nearby_turns(best, question.filters, question.project),
        *surroundings.linked_notes(question.actor, best, question.filters, question.project),
    ]
    # A hit's own matching piece says more than its opening does.
    as_hit = {hit.id: hit for hit in hits}
    ranked = [(places[hit.id], Candidate(hit)) for hit in hits]
    ranked += [
        (places[hit_id] * _CONTEXT_DELAY, Candidate(as_hit.get(other.id, other), hit_id)) for hit_id, other in around
    ]
    return [candidate for _place, candidate in sorted(ranked, key=lambda entry: entry[0])]


def count_use(excerpts: Iterable[Excerpt]) -> None:
    """Use keeps a memory from fading, so a near miss that was handed over just in case doesn't count."""
    if memory_ids := [each.id for each in excerpts if each.kind == "memory" and each.relevance >= CLEARLY_RELEVANT]:
        mark_recalled(memory_ids)


def _excerpt(hit: Hit, doubts: tuple[Doubt, ...]) -> Excerpt:
    text = f"…{hit.text}" if hit.start else hit.text
    shared = {name: getattr(hit, name) for name in _FROM_HIT}
    return Excerpt(via=HIT, text=text, sequence=hit.sequence or 0, doubts=doubts, **shared)
