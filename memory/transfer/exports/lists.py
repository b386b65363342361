from memory.identity import audit
from memory.identity.access import Actor


def record_export(actor: Actor, *, model: str, rows: int) -> None:
    """Records that the actor downloaded a list. `model` reads "memory.note"."""
    audit.record(actor, "list.export", actor.user, model=model, rows=rows)
