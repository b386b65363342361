"""The text that a session starts with. It changes nothing, so the builder's preview is this very function."""

from collections.abc import Sequence
from dataclasses import dataclass

from contexts.curation.budgets import limits_of
from contexts.curation.lineup import Slot, line_up
from contexts.curation.scopes import Scope, personal_scope
from contexts.packing.blocks import check_budget, wrapper
from contexts.packing.prefix import Item, Reason, render_sections, take_prefix
from contexts.sessions import learned, pinned
from memory.access import Actor

_CONTEXT = wrapper("context")


@dataclass(frozen=True)
class Composition:
    text: str
    tokens: int
    budget: int
    loaded: Sequence[Item]
    left_out: Sequence[tuple[Item, Reason]]
    slots: Sequence[Slot]  # Of the scope that was asked for.


def compose(actor: Actor, scope: Scope, *, max_tokens: int | None = None) -> Composition:
    """The load order is the project's ranking, the personal one, due signals, the profile and memory."""
    limits = limits_of(scope)
    budget = limits.tokens if max_tokens is None else check_budget("max_tokens", min(limits.tokens, max_tokens))
    scopes = [scope] if scope.project else []
    if actor.reaches_personal_space:
        scopes.append(personal_scope(actor))
    lineups = line_up(actor, scopes, longest_body=limits.tokens)
    candidates = list(pinned.note_items(scopes, lineups))
    if actor.reaches_personal_space:
        candidates += [*learned.signal_items(actor), *learned.profile_and_memory_items(actor)]
    prefix = take_prefix(candidates, tokens=budget - _CONTEXT.tokens, most_items=limits.items)
    whole = _CONTEXT.around(render_sections(prefix.loaded))
    return Composition(whole.text, whole.tokens, budget, prefix.loaded, prefix.left_out, lineups[0] if lineups else [])
