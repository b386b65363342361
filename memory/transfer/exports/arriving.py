from django.db.models import Exists, OuterRef, QuerySet

from memory.conversations.models import Round
from memory.transfer.exports.models import Alias


def arrived(rounds: QuerySet[Round]) -> QuerySet[Round]:
    """Without those of an export that is being read, whose messages and memories come later in the file."""
    arriving = Alias.objects.filter(table="round", added=True, upload__finished_at=None, row_id=OuterRef("id"))
    return rounds.filter(~Exists(arriving))
