from itertools import islice
from uuid import UUID

from contexts.receipts.expiry import blank_queries
from contexts.receipts.models import Receipt
from memory.erasure.traces import readers
from memory.registry import Erased

RECEIPTS_AT_ONCE = 500
TEXTS_AT_ONCE = 100


def erase_traces(erased: Erased) -> None:
    """Blanks the queries that found what is erased, or share its words."""
    asked = Receipt.objects.filter(space__in=readers(erased.space)).exclude(query="")
    texts = iter(erased.texts)
    while some := list(islice(texts, TEXTS_AT_ONCE)):
        blank_queries(asked, texts=some)

    receipts = asked.values_list("id", "items").iterator(chunk_size=RECEIPTS_AT_ONCE)
    while batch := list(islice(receipts, RECEIPTS_AT_ONCE)):
        given = {receipt_id: {UUID(item["id"]) for item in items} for receipt_id, items in batch}
        going = erased.among({row_id for ids in given.values() for row_id in ids})
        asked.filter(id__in=[receipt_id for receipt_id, ids in given.items() if ids & going]).update(query="")
