"""Selects the rounds that have yet to be read for an episode. The job that reads them is in `reflection.episodes`."""

from django.db.models import QuerySet

from memory.conversations.models import Round
from memory.conversations.services import usable

JOB = "episodes"


def unread(rounds: QuerySet[Round]) -> QuerySet[Round]:
    """Reflection goes first, since it finds the words that an episode must leave out."""
    return usable(rounds).filter(read_for_episode=False, reflected_at__isnull=False)
