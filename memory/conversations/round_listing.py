from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left

from memory.conversations.models import Message, Round
from memory.identity import access
from memory.identity.access import Actor

EXCERPT_LENGTH = 300


def list_round_excerpts(actor: Actor) -> QuerySet[Round]:
    """Lists rounds, newest first, each with the start of its `opening` words and of the assistant's last `reply`."""
    said = Message.objects.filter(round=OuterRef("id")).exclude(content="").order_by("sequence")
    starts = said.values(start=Left("content", EXCERPT_LENGTH))
    rounds = access.readable(actor, Round).select_related("thread__stream", "space").defer("items", "metadata")
    return rounds.annotate(
        opening=Coalesce(Subquery(starts.filter(role=Message.Role.USER)[:1]), Subquery(starts[:1])),
        reply=Subquery(starts.filter(role=Message.Role.ASSISTANT).order_by("-sequence")[:1]),
    ).order_by("-at", "-index", "id")
