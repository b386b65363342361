"""Deletes and blanks receipts. A receipt's query is usually what the user said, so it goes when those words go."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import DateTimeField, Exists, ExpressionWrapper, F, Func, OuterRef, Q, QuerySet, UUIDField, Value
from django.utils import timezone

from contexts.receipts.models import Receipt
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round
from memory.core.batching import batched
from memory.erasure.hooks import Erased
from memory.erasure.text_copies import readers

RECEIPTS_AT_ONCE = 500
TEXTS_AT_ONCE = 100
EXPIRED_AT_ONCE = 5000


def delete_expired() -> None:
    """Receipts are kept as long as the rounds of their space."""
    day, now = Value(timedelta(days=1)), Value(timezone.now())
    own, inherited = (
        Q(created_at__lt=ExpressionWrapper(now - F(column) * day, output_field=DateTimeField()))
        for column in ("space__retention_days", "space__application__retention_days")
    )
    expired = Receipt.objects.filter((own & Q(space__application=None)) | inherited)
    while Receipt.objects.filter(id__in=expired.values("id")[:EXPIRED_AT_ONCE]).delete()[0]:
        pass


def delete_with_rounds(rounds: QuerySet[Round], data_source: str | None) -> None:
    """Deletes the receipts that the rounds cite or whose query they hold, and for a stream those of its data source."""
    rounds = rounds.order_by()
    cited = rounds.values_list(Func("receipt_ids", function="unnest", output_field=UUIDField()))
    said = Message.objects.filter(round__in=rounds, content__contains=OuterRef("query"))
    sources = [UNKNOWN_SOURCE, ""] if data_source == UNKNOWN_SOURCE else [data_source] if data_source else []
    asked = Q(Exists(said)) | Q(data_source__in=sources)
    Receipt.objects.filter(Q(id__in=cited) | (asked & ~Q(query="")), space__in=rounds.values("space_id")).delete()


def erase_traces(erased: Erased) -> None:
    """Blanks the queries that found what is erased, or share its words."""
    asked = Receipt.objects.filter(space__in=readers(erased.space)).exclude(query="")
    for texts in batched(erased.texts, TEXTS_AT_ONCE):
        _sharing_words(asked, texts).update(query="")

    receipts = asked.values_list("id", "items").iterator(chunk_size=RECEIPTS_AT_ONCE)
    for batch in batched(receipts, RECEIPTS_AT_ONCE):
        given = {receipt_id: {UUID(item["id"]) for item in items} for receipt_id, items in batch}
        going = erased.among({row_id for ids in given.values() for row_id in ids})
        asked.filter(id__in=[receipt_id for receipt_id, ids in given.items() if ids & going]).update(query="")


def _sharing_words(receipts: QuerySet[Receipt], texts: Iterable[str]) -> QuerySet[Receipt]:
    """Selects the receipts whose query holds one of the texts, or is part of one."""
    reached = Q(pk__in=[])
    for number, text in enumerate(filter(str.strip, texts)):
        receipts = receipts.alias(**{f"text{number}": Value(text)})
        reached |= Q(query__icontains=text) | Q(**{f"text{number}__icontains": F("query")})
    return receipts.filter(reached)
