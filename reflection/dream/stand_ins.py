"""Finds the Dream results that recall gives in place of their sources."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Exists, F, OuterRef

from memory.language.sentences import split_losslessly
from memory.memories.models import Memory, MemoryChange
from reflection.dream import wordings
from reflection.lifecycle.wording import tokens, without_filler

Reason = MemoryChange.Reason


def stand_ins(source_ids: Collection[UUID]) -> dict[UUID, tuple[Memory, bool]]:
    """Maps a source to its result and whether that was edited.

    An unedited one must hold every word of the source, or have been found to say the same.
    """
    as_written = MemoryChange.objects.filter(
        memory=OuterRef("distilled_into"),
        reason__in=[Reason.DISTILLED, Reason.REBUILT],
        text=OuterRef("distilled_into__text"),
    )
    sources = Memory.objects.filter(id__in=source_ids, distilled_into__status=F("status"))
    merged = list(sources.select_related("distilled_into").annotate(edited=~Exists(as_written)))
    reworded = wordings.recorded({source.distilled_into_id for source in merged if source.distilled_into_id})
    found = {}
    for source in merged:
        result = source.distilled_into
        if result and (source.edited or source.id in reworded or _words(source.text) <= _words(result.text)):
            found[source.id] = result, source.edited
    return found


def _words(text: str) -> set[str]:
    return {token.text for sentence in split_losslessly(text) for token in tokens(without_filler(sentence))}
