"""Finds what a row said when it was handed over. A receipt copies no text, so none outlives an erasure there."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Q
from django.db.models.functions import Left

from memory.core.base_models import Row
from memory.core.earlier_texts import KEEPS_A_TEXT, EarlierTexts
from memory.erasure.hooks import Erased
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemoryChange
from memory.notes.models import Note, Revision
from reflection.profile.models import ProfileLine
from reflection.signals.models import Signal

LONGEST_BODY = 4000

Version = tuple[str, int]  # A row's id, and one of its versions.


class Then(NamedTuple):
    text: str
    body: str = ""  # Of a note, whose text is its title.


def read_versions(actor: Actor, model: type[Row], wanted: Collection[Version]) -> dict[Version, Then]:
    """Leaves out the versions that are no longer kept, or that the actor may not read."""
    if not wanted:
        return {}
    if model is Note:
        revisions = Revision.objects.filter(access.revision_filter(actor), _any_of("note", wanted))
        found = revisions.values_list("note", "version", "title", Left("body", LONGEST_BODY + 1))
        return {(str(id_), version): Then(title, body) for id_, version, title, body in found}
    if model is Memory:
        changes = access.readable(actor, MemoryChange).filter(_any_of("memory", wanted))
        return {
            (str(id_), version): Then(text) for id_, version, text in changes.values_list("memory", "version", "text")
        }
    if not issubclass(model, EarlierTexts):
        return {}
    rows: dict[str, Any] = {
        str(row.id): row for row in access.readable(actor, model).filter(id__in=[id_ for id_, _version in wanted])
    }
    texts = {
        (id_, version): rows[id_].text_at(version, current=rows[id_].text) for id_, version in wanted if id_ in rows
    }
    return {key: Then(text) for key, text in texts.items() if text is not None}


def forget_earlier_texts(erased: Erased) -> None:
    """An earlier text may put the erased words in any way, so none of the space's is kept."""
    if erased.is_clear:
        return
    for model in (ProfileLine, Signal):
        rows = model.objects.filter(KEEPS_A_TEXT, space=erased.space)
        if rows.exists():
            with open_ledger(erased.space):  # Reflection locks these rows in another order.
                for row in rows.select_for_update(no_key=True).order_by("id"):
                    row.forget_earlier_texts()
                    row.save(update_fields=["earlier_texts"])


def _any_of(column: str, wanted: Collection[Version]) -> Q:
    return Q(*(Q(**{column: id_}, version=version) for id_, version in wanted), _connector=Q.OR)
