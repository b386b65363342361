from collections.abc import Iterable
from uuid import UUID

from django.db.models import F, Q, QuerySet, Value

from contexts.receipts.models import Receipt
from memory.core.batching import batched
from memory.erasure.hooks import Erased
from memory.erasure.text_copies import readers

RECEIPTS_AT_ONCE = 500
TEXTS_AT_ONCE = 100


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
    """Those whose query holds one of the texts, or is in one."""
    reached = Q(pk__in=[])
    for number, text in enumerate(filter(str.strip, texts)):
        receipts = receipts.alias(**{f"text{number}": Value(text)})
        reached |= Q(query__icontains=text) | Q(**{f"text{number}__icontains": F("query")})
    return receipts.filter(reached)
