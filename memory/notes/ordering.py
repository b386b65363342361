from datetime import datetime

from django.db.models import Case, Expression, OuterRef, Subquery, When

from memory.notes.models import Revision


def last_changed_at(moment: datetime) -> Expression:
    """A note's `updated_at` as of `moment`; null for one made since."""
    earlier = Revision.objects.filter(note=OuterRef("id"), created_at__lte=moment).order_by("-version")
    return Case(When(updated_at__lte=moment, then="updated_at"), default=Subquery(earlier.values("created_at")[:1]))
