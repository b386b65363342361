from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from contexts.history.services import Rounds, last_words, read_rounds
from contexts.packing.blocks import check_budget
from contexts.packing.prefix import Cited
from contexts.recall.services import DEFAULT_TOKENS, Found, count_use, find_candidates
from contexts.receipts.models import Receipt
from contexts.receipts.services import issue_receipt
from contexts.sessions.learned import profile_line_items, signal_items
from contexts.turns.deadline import gather
from contexts.turns.sharing import share
from memory.conversations.recording import check_address
from memory.core.validators import check_query, check_range
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import get_project
from memory.memories.doubts import Doubt, latest
from memory.search.filters import NO_FILTERS, Filters

LONGEST_TIMEOUT_MS = 600_000


@dataclass(frozen=True)
class Part:
    id: UUID
    kind: str
    via: str
    source_id: str | None = None
    doubted_by: Doubt | None = None


@dataclass(frozen=True)
class TurnContext:
    text: str
    tokens: int
    items: Sequence[Part]
    missing: Sequence[str]
    truncated: bool
    left_out: dict[str, int]
    degraded: bool
    receipt: UUID


def get_context(
    actor: Actor,
    *,
    query: str,
    conversation: str | None = None,
    max_tokens: int | None = None,
    timeout_ms: int | None = None,
    filters: Filters = NO_FILTERS,
) -> TurnContext:
    """Gathers signals, profile, history and recall. `filters.data_source` and `conversation` pick the history."""
    # The input is checked here too, so that bad input is refused however short the timeout.
    check_query("query", query)
    filters.check()
    if filters.space:
        access.readable_space(actor, filters.space)
    source, conversation = check_address(filters.data_source, conversation)
    budget = DEFAULT_TOKENS if max_tokens is None else check_budget("max_tokens", max_tokens)
    if timeout_ms is not None:
        check_range("timeout_ms", timeout_ms, 0, LONGEST_TIMEOUT_MS)
    project = get_project(actor, project=filters.project) if filters.project else None

    reads: dict[str, Callable[[], Any]] = {}
    if actor.reaches_personal_space:
        as_of = filters.as_of
        if not as_of:  # A signal keeps no past: later words may have moved or closed it.
            reads["signals"] = lambda: signal_items(actor, data_source=filters.data_source, project=project)
        reads["profile"] = lambda: profile_line_items(
            actor, as_of=as_of, data_source=filters.data_source, project=project
        )
        reads["history"] = lambda: read_rounds(
            actor, data_source=source, conversation=conversation, max_tokens=budget, as_of=as_of
        )
    before = partial(last_words, actor, data_source=source, conversation=conversation, as_of=filters.as_of)
    reads["recall"] = lambda: find_candidates(
        actor, query=query, filters=filters, project=project, max_tokens=budget, earlier_turns=before
    )
    ready = gather(reads, tenant_id=actor.user.tenant_id, seconds=None if timeout_ms is None else timeout_ms / 1000)

    learned = [*ready.get("signals", ()), *ready.get("profile", ())]
    rounds, found = ready.get("history", Rounds()), ready.get("recall", Found())
    shares = share(learned, rounds.newest_first, found, tokens=budget, zone=actor.zone)
    left_out = {**shares.left_out, "rounds": max(rounds.ready + rounds.waiting - len(shares.rounds), 0)}
    count_use([*shares.excerpts, *shares.repeats])
    parts = [Part(item.id, item.kind, item.via, doubted_by=latest(item.doubts)) for item in shares.learned]
    parts += [Part(entry.round_id, "round", "history") for entry in shares.rounds]
    parts += [Part(each.id, each.kind, each.via, each.source_id, each.doubted_by) for each in shares.excerpts]
    cited = [entry for item in shares.learned for entry in item.cited]
    # What was recalled comes first: the rest is much the same in every turn.
    receipt = issue_receipt(
        actor,
        Receipt.Call.CONTEXT,
        [*shares.excerpts, *(Cited(entry.round_id, "round") for entry in shares.rounds), *cited],
        tokens=shares.block.tokens,
        query=query,
        data_source=source,
        project_id=project.id if project else None,
    )
    return TurnContext(
        shares.block.text,
        shares.block.tokens,
        parts,
        missing=[name for name in reads if name not in ready],
        truncated=any(left_out.values()) or shares.is_recall_cut,
        left_out=left_out,
        degraded=found.degraded,
        receipt=receipt,
    )
