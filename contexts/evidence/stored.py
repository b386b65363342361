"""Makes candidates of the hits of a search, and of the turns around them that pass the same filters."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from uuid import UUID

from contexts.evidence.candidates import LIKELY, Candidate
from contexts.evidence.leads import Health, calibrated
from contexts.evidence.stored_turns import Place, Sha256, Turns
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory, MemorySource
from memory.notes.models import Note
from memory.search import services as search
from memory.search.filters import Filters
from memory.search.hits import Hit

# How many of the best messages have their conversation read on, and how far.
_FOLLOWED, _TURNS_AFTER = 12, 12
_TOOL_HITS = 8
# A question about any approval at all names nothing to search for, so search is asked for words like these.
_YES = ("Yes, go ahead.", "好，就这么办。", "はい、それで進めてください。")
_BARE_YES_LEAD = 0.4
# After a yes: how far its conversation is read on, and how many turns come from elsewhere, by time and by search.
_READ_ON, _NEXT_ELSEWHERE, _ALIKE = 16, 3, 45
_QUERY_LENGTH = 600


@dataclass(frozen=True)
class Stored:
    actor: Actor
    filters: Filters
    health: Health

    def gather(self, question: str, *, depth: int, any_yes: bool) -> list[Candidate]:
        """With `any_yes`, the user's approvals are candidates too, whatever they were about."""
        hits = self._search(question, depth)
        leads = {hit.id: _lead(hit, hits[0].score) for hit in hits}
        # Search leaves out what tools returned unless asked, and that is where attempts show.
        outputs = self._search(question, _TOOL_HITS, role="tool")
        leads = {hit.id: _lead(replace(hit, score=0), 1) for hit in outputs} | leads
        yeses = [hit for words in _YES if any_yes for hit in self._search(words, depth // 3, role="user")]
        for hit in yeses:
            leads[hit.id] = max(leads.get(hit.id, 0), _BARE_YES_LEAD * hit.score)
        unique = {hit.id: hit for hit in (*yeses, *outputs, *hits)}
        found = {key: _candidate(hit, leads[key]) for key, hit in unique.items()}
        messages = sorted((hit for hit in unique.values() if hit.kind == "message"), key=lambda hit: -leads[hit.id])
        places = [_place(hit, _TURNS_AFTER if rank < _FOLLOWED else 2) for rank, hit in enumerate(messages)]
        turns = Turns(self.actor, self.filters).at(places, found)
        return [*turns, *_notes(self.actor, found), *_memories(self.actor, found), *_episodes(found)]

    def said_after(self, yes: Candidate, words: str) -> list[Candidate]:
        turns = Turns(self.actor, self.filters)
        later = replace(self, filters=replace(self.filters, since=yes.at))
        hits = later._search(words[-_QUERY_LENGTH:], _ALIKE, role="user")
        elsewhere = turns.next_elsewhere(yes, _NEXT_ELSEWHERE)
        places = [Place(yes.thread or "", yes.sequence, _READ_ON), *elsewhere, *(_place(hit, 0) for hit in hits)]
        wanted = {(place.thread, place.sequence + step) for place in places for step in range(place.after + 1)}
        read = turns.at(places, {hit.id: _candidate(hit, 0) for hit in hits})
        said = [each for each in read if each.role == "user" and (each.thread, each.sequence) in wanted]
        # Words that open the very next conversation may point back to the end of this one.
        ending = max((each for each in read if each.thread == yes.thread), key=lambda each: each.sequence, default=yes)
        opening = [(place.thread, 1) for place in elsewhere[:1]]
        return [
            replace(each, before=(*ending.before, ending)) if (each.thread, each.sequence) in opening else each
            for each in said
        ]

    def _search(self, query: str, limit: int, *, role: str = "") -> list[Hit]:
        filters = self.filters
        if role and (filters.role not in ("", role) or "message" not in (filters.kinds or ["message"])):
            return []
        narrowed = replace(filters, role=role, kinds=["message"]) if role else filters
        hits = search.search(self.actor, query=query, filters=narrowed, limit=min(limit, search.MAX_LIMIT))
        self.health.degraded |= hits.degraded
        return list(hits)


def _place(hit: Hit, after: int) -> Place:
    return Place(str(hit.thread_id), hit.sequence or 0, after)


def _lead(hit: Hit, best: float) -> float:
    """Relevance says whether it is related at all. Within each side of that line, the ranker knows best."""
    related, ranked = calibrated(hit.relevance), hit.score / max(best, hit.score, 1e-6)
    return related / 2 + ranked / 4 + (0.25 if related >= LIKELY else 0)


def _candidate(hit: Hit, lead: float) -> Candidate:
    shared = ("start", "source_id", "speaker", "role", "at", "metadata", "space", "data_source", "conversation")
    facts = {name: getattr(hit, name) for name in (*shared, "title", "path", "status")}
    return Candidate(str(hit.id), hit.kind, hit.text, "", lead=lead, **facts)


def _notes(actor: Actor, found: dict[UUID, Candidate]) -> Iterator[Candidate]:
    ids = [note_id for note_id, candidate in found.items() if candidate.origin == "note"]
    for note_id, digest in access.readable(actor, Note).filter(id__in=ids).values_list("id", Sha256("body")):
        yield replace(found[note_id], sha256=digest)


def _memories(actor: Actor, found: dict[UUID, Candidate]) -> Iterator[Candidate]:
    ids = [memory_id for memory_id, candidate in found.items() if candidate.origin == "memory"]
    sources = defaultdict(list)
    cited = MemorySource.objects.filter(memory__in=ids, message__space__in=access.readable_space_ids(actor))
    for memory_id, message_id in cited.order_by("at").values_list("memory_id", "message_id"):
        sources[memory_id].append(str(message_id))
    memories = access.readable(actor, Memory).filter(id__in=ids)
    for memory_id, digest, successor, day in memories.values_list(
        "id", Sha256("text"), "superseded_by_id", "happened_on"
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
