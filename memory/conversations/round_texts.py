from django.contrib.postgres.aggregates import StringAgg
from django.db.models import OuterRef, Subquery, TextField

from memory.conversations.models import Message


def said_by(*roles: str) -> Subquery:
    """For a query of rounds, gives everything that these roles said in each, in order."""
    said = Message.objects.filter(round=OuterRef("id"), role__in=roles).exclude(content="")
    whole = said.values("round").annotate(text=StringAgg("content", "\n\n", order_by="sequence"))
    return Subquery(whole.values("text"), output_field=TextField())
