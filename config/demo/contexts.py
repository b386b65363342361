"""What the fictional tea shop's agents start with, and a few of their turns."""

from datetime import timedelta

from django.utils import timezone

from config.demo.workspace import Workspace
from contexts.curation import pins, sets
from contexts.recall.services import recall
from contexts.receipts.models import Receipt
from contexts.sessions.services import start_session
from contexts.turns.services import get_context
from memory.conversations.recording import record_round
from memory.notes.services import list_notes

_TURNS = {
    "How can customers in Japan pay?": "By card, or at a konbini.",
    "Which cities order most?": "Berlin leads with 310 orders, then Amsterdam and Lyon.",
}
# Days ago, and the query. Two of them find nothing.
_RECALLS = [
    (12, "Is guest checkout staying?"),
    (11, "Rules for card details"),
    (9, "Tone of voice"),
    (9, "Forklift insurance"),
    (8, "Payment methods in China"),
    (5, "抹茶の配送"),
    (5, "Goals this quarter"),
    (4, "Parking permits"),
    (2, "Abandoned carts"),
    (2, "Revenue without VAT"),
    (1, "Konbini payments"),
]


def populate(workspace: Workspace) -> None:
    owner, space, project = workspace.owner, workspace.team_space.id, workspace.project.id
    markets = list_notes(owner, space=space, path="markets").order_by("path")
    made = sets.create_set(owner, space=space, name="New markets", notes=[note.id for note in markets])
    sets.attach_set(owner, context_set_id=made.id, scope=project)
    for note in list_notes(owner, space=space, path="handbook"):
        pins.pin_note(owner, scope=project, note=note.id)

    for days_ago, query in _RECALLS:
        receipt = recall(owner, query=query).receipt
        Receipt.objects.filter(id=receipt).update(created_at=timezone.now() - timedelta(days=days_ago))

    session = start_session(owner, project=project)
    for question, answer in _TURNS.items():
        context = get_context(owner, query=question, conversation="launch")
        messages = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
        receipts = [session.receipt, context.receipt]
        record_round(owner, messages=messages, data_source="assistant", conversation="launch", receipts=receipts)
