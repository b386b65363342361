"""Writes and looks up tombstones, each `kind` apart. The calling service has checked the actor's rights."""

from collections.abc import Iterable
from uuid import UUID

from django.utils.crypto import salted_hmac

from memory.suppression.models import Tombstone

ROW = "row"


def digest(space_id: UUID, kind: str, text: str) -> str:
    """The hash is keyed with the installation's secret, so a database dump can't confirm a guess at erased text."""
    return salted_hmac(f"daybook.tombstone.{kind}.{space_id}", text, algorithm="sha256").hexdigest()


def suppress(space_id: UUID, kind: str, texts: Iterable[str]) -> None:
    rows = [Tombstone(space_id=space_id, kind=kind, digest=digest(space_id, kind, text)) for text in texts]
    Tombstone.objects.bulk_create(rows, ignore_conflicts=True, batch_size=1000)


def unsuppress(space_id: UUID, kind: str, text: str) -> None:
    Tombstone.objects.filter(space_id=space_id, kind=kind, digest=digest(space_id, kind, text)).delete()


def suppressed(space_id: UUID, kind: str, texts: Iterable[str]) -> set[str]:
    """Returns those of the texts that must not be stored again."""
    by_digest = {digest(space_id, kind, text): text for text in texts}
    found = Tombstone.objects.filter(space_id=space_id, kind=kind, digest__in=by_digest)
    return {by_digest[value] for value in found.values_list("digest", flat=True)}


def suppress_rows(space_id: UUID, ids: Iterable[UUID]) -> None:
    """An export knows a row by its id, whatever its text was at the time."""
    suppress(space_id, ROW, map(str, ids))
