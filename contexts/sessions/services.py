from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from contexts.curation.scopes import Scope, personal_scope
from contexts.packing import omissions
from contexts.packing.prefix import Item, Reason
from contexts.receipts.models import Receipt
from contexts.receipts.services import issue_receipt
from contexts.sessions import overview, pinned
from contexts.sessions.composing import compose
from memory.identity.access import Actor, Reference
from memory.identity.models import Project
from memory.identity.spaces.projects import get_project
from memory.memories import doubts
from reflection.signals.models import Signal


@dataclass(frozen=True)
class Session:
    text: str
    tokens: int
    budget: int
    truncated: bool
    left_out: dict[str, int]
    items: list[dict[str, Any]]
    profile: dict[str, list[Any]]
    project: dict[str, Any] | None
    signals: list[Signal]
    receipt: UUID


def start_session(actor: Actor, *, project: Reference | None = None, max_tokens: int | None = None) -> Session:
    found = get_project(actor, project=project) if project else None
    scope = Scope(found.space_id, found) if found else personal_scope(actor)
    composed = compose(actor, scope, max_tokens=max_tokens, exact_counts=False)
    loaded, left_out = composed.prefix.loaded, omissions.count(composed.prefix)
    cited = [entry for item in loaded for entry in item.cited]
    return Session(
        text=composed.text,
        tokens=composed.tokens,
        budget=composed.budget,
        truncated=any(left_out.values()),
        left_out=left_out,
        items=[_listed(item, reason) for item, reason in composed.prefix.outcomes],
        profile={
            "always_load": [_note(actor, item) for item in loaded if item.section is pinned.PERSONAL],
            "memory": [item for item in loaded if item.kind in ("profile", "category")],
        },
        project=_project(actor, found, loaded) if found else None,
        signals=[item.source for item in loaded if item.kind == "signal"],
        receipt=issue_receipt(actor, Receipt.Call.SESSION, cited, tokens=composed.tokens, project_id=scope.project_id),
    )


def _listed(item: Item, reason: Reason | None) -> dict[str, Any]:
    named = {"id": str(item.id), "kind": item.kind, "title": item.title, "via": item.via, "tokens": item.tokens}
    return {**named, "label": item.label, "loaded": reason is None, "reason": reason and reason.value}


def _note(actor: Actor, item: Item) -> dict[str, Any]:
    """An application may build its prompt from these bodies instead of the text, so they carry the later words too."""
    note = item.source
    body = note.body.rstrip() + doubts.remark(item.doubts, actor.zone) if item.doubts else note.body
    return {"id": str(note.id), "title": note.title, "path": note.path, "body": body}


def _project(actor: Actor, project: Project, loaded: Sequence[Item]) -> dict[str, Any]:
    notes = [_note(actor, item) for item in loaded if item.kind == "note" and item.section is not pinned.PERSONAL]
    seen = overview.visit(actor, project)
    sizes = (seen.index, seen.note_count), (seen.delta, seen.delta_count), (seen.known_values["tags"], seen.tag_count)
    truncated = any(len(listed) < total for listed, total in sizes)
    return {"id": project.id, "name": project.name, "always_load": notes, "truncated": truncated, **vars(seen)}
