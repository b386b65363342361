from collections.abc import Iterable
from typing import Protocol
from uuid import UUID

from django.db.models import QuerySet

from contexts.receipts.models import Receipt
from memory.conversations.models import Round
from memory.core import disk
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.language.masking import masked


class Given(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def kind(self) -> str: ...
    @property
    def version(self) -> int | None: ...


def issue_receipt(
    actor: Actor,
    call: str,
    given: Iterable[Given],
    *,
    tokens: int,
    query: str = "",
    data_source: str = "",
    project_id: UUID | None = None,
) -> UUID:
    """A receipt is the server's own record, so a read-only key gets one too. On a full disk it isn't kept."""
    receipt = Receipt(
        space_id=actor.user.personal_space_id,
        call=call,
        query=masked(query),
        data_source=data_source,
        key=actor.key,
        project_id=project_id,
        tokens=tokens,
        items=[{"id": str(item.id), "kind": item.kind, "version": item.version} for item in given],
    )
    with disk.skipped_if_full():
        receipt.save(force_insert=True)
    return receipt.id


def list_receipts(actor: Actor, *, call: str = "", round: Reference | None = None) -> QuerySet[Receipt]:
    """Lists receipts, newest first. With `round`, it lists only those that the round cites."""
    receipts = access.readable(actor, Receipt).order_by("-created_at", "id")
    if round:
        receipts = receipts.filter(id__in=access.get_readable(actor, Round, round).receipt_ids)
    return receipts.filter(call=call) if call else receipts


def get_receipt(actor: Actor, *, receipt_id: Reference) -> Receipt:
    return access.get_readable(actor, Receipt, receipt_id)
