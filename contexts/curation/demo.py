"""What the fictional tea shop's agents start with, and a few of their turns."""

from contexts.curation import pins, sets
from contexts.sessions.services import start_session
from contexts.turns.services import get_context
from memory.notes.services import list_notes
from memory.rounds.recording import record_round
from memory.samples.workspace import Workspace

ORDER = 50

_TURNS = {
    "How can customers in Japan pay?": "By card, or at a konbini.",
    "Which cities order most?": "Berlin leads with 310 orders, then Amsterdam and Lyon.",
}


def populate(workspace: Workspace) -> None:
    owner, space, project = workspace.owner, workspace.team_space.id, workspace.project.id
    markets = list_notes(owner, space=space, path="markets").order_by("path")
    made = sets.create_set(owner, space=space, name="New markets", notes=[note.id for note in markets])
    sets.attach_set(owner, context_set_id=made.id, scope=project)
    for note in list_notes(owner, space=space, path="handbook"):
        pins.pin_note(owner, scope=project, note=note.id)

    session = start_session(owner, project=project)
    for question, answer in _TURNS.items():
        context = get_context(owner, query=question, conversation="launch")
        messages = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
        receipts = [session.receipt, context.receipt]
        record_round(owner, messages=messages, data_source="assistant", conversation="launch", receipts=receipts)
