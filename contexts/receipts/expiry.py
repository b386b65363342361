"""A receipt's query is usually what the user said, so it goes whenever those words go."""

from datetime import timedelta

from django.db.models import DateTimeField, Exists, ExpressionWrapper, F, Func, OuterRef, Q, QuerySet, UUIDField, Value
from django.utils import timezone

from contexts.receipts.models import Receipt
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round

_BATCH = 5000


def delete_expired() -> None:
    """Receipts are kept as long as the rounds of their space."""
    day, now = Value(timedelta(days=1)), Value(timezone.now())
    own, inherited = (
        Q(created_at__lt=ExpressionWrapper(now - F(column) * day, output_field=DateTimeField()))
        for column in ("space__retention_days", "space__application__retention_days")
    )
    expired = Receipt.objects.filter((own & Q(space__application=None)) | inherited)
    while Receipt.objects.filter(id__in=expired.values("id")[:_BATCH]).delete()[0]:
        pass


def delete_with_rounds(rounds: QuerySet[Round], data_source: str | None) -> None:
    """Those that the rounds cite or whose query they hold; for a whole stream, all made for its data source."""
    rounds = rounds.order_by()
    cited = rounds.values_list(Func("receipt_ids", function="unnest", output_field=UUIDField()))
    said = Message.objects.filter(round__in=rounds, content__contains=OuterRef("query"))
    sources = [UNKNOWN_SOURCE, ""] if data_source == UNKNOWN_SOURCE else [data_source] if data_source else []
    asked = Q(Exists(said)) | Q(data_source__in=sources)
    Receipt.objects.filter(Q(id__in=cited) | (asked & ~Q(query="")), space__in=rounds.values("space_id")).delete()
