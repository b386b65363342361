"""Composes the text that a session starts with. It changes nothing, so the builder's preview uses it too."""

from collections.abc import Sequence
from dataclasses import dataclass

from contexts.curation.budgets import limits_of
from contexts.curation.lineup import Slot, line_up
from contexts.curation.scopes import Scope, personal_scope
from contexts.packing import omissions
from contexts.packing.blocks import check_budget, join, wrapper
from contexts.packing.prefix import Item, Prefix, render_sections, take_prefix, that_fit
from contexts.sessions import learned, pinned
from memory.identity.access import Actor

_CONTEXT = wrapper("context")


@dataclass(frozen=True)
class Composition:
    text: str
    tokens: int
    budget: int
    prefix: Prefix
    slots: Sequence[Slot]  # The slots of the scope that was asked for.


def compose(actor: Actor, scope: Scope, *, max_tokens: int | None = None, exact_counts: bool = True) -> Composition:
    """The load order is the project's ranking, the personal one, due signals, the profile and memory.

    Without `exact_counts`, a note whose body alone is over the budget isn't read, and counts as that body's tokens.
    """
    limits = limits_of(scope)
    budget = limits.tokens if max_tokens is None else check_budget("max_tokens", min(limits.tokens, max_tokens))
    scopes = [scope] if scope.project else []
    if actor.reaches_personal_space:
        scopes.append(personal_scope(actor))
    lineups = line_up(actor, scopes, longest_body=None if exact_counts else limits.tokens)
    candidates = list(pinned.note_items(actor, scopes, lineups))
    if actor.reaches_personal_space:
        candidates += [*learned.signal_items(actor, project=scope.project), *learned.profile_and_memory_items(actor)]
    room = budget - _CONTEXT.tokens
    prefix = _load(candidates, tokens=room, most_items=limits.items)
    body = join(render_sections(prefix.loaded))
    whole = _CONTEXT.around([body, omissions.notice(prefix, room - body.tokens)])
    return Composition(whole.text, whole.tokens, budget, prefix, lineups[0] if lineups else [])


def _load(candidates: Sequence[Item], *, tokens: int, most_items: int) -> Prefix:
    """Due signals keep a share however much is pinned, and so does the count of those that it can't hold."""
    signals = [item for item in candidates if item.section is learned.SIGNALS]
    assured = that_fit(signals, learned.share_of_signals(tokens))[: max(most_items // 10, 1)]
    prefix = take_prefix(candidates, tokens=tokens, most_items=most_items, assured=assured)
    counts = omissions.count(prefix)
    spare = tokens - join(render_sections(prefix.loaded)).tokens
    if not counts["signals"] or omissions.tally(counts).tokens <= spare:
        return prefix
    longest = omissions.tally(omissions.count(take_prefix(candidates, tokens=0, most_items=0)))
    if join(render_sections(assured)).tokens > tokens - longest.tokens:
        return prefix
    return take_prefix(candidates, tokens=tokens - longest.tokens, most_items=most_items, assured=assured)
