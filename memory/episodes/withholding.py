"""Finds the episodes and the words that no agent may be given. It is read live, so an unmute takes effect at once."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from memory.core import sql
from memory.identity.models import Space
from memory.language.restatements.restating import clauses_of
from memory.memories import suppression
from memory.memories.models import Memory, MemorySource
from memory.suppression.models import Tombstone

# Nobody reviews an episode, so a space that holds everything for review withholds them all. Elsewhere one is withheld
# if it tells an exchange that taught a muted, rejected or trashed memory, since the reply may say it in any words.
_WITHHELD = """
    WITH barred AS MATERIALIZED (
        SELECT memory.space_id, source.at, (SELECT round_id FROM memory_message WHERE id = source.message_id)
        FROM memory_memory memory JOIN memory_memorysource source ON source.memory_id = memory.id
        WHERE memory.space_id = ANY(%(spaces)s) AND NOT source.is_context AND (
            memory.status IN ('rejected', 'trashed')
            OR memory.category_id IN (SELECT id FROM memory_category WHERE space_id = ANY(%(spaces)s) AND muted)
        )
    )
    SELECT told.episode_id AS id FROM barred
    JOIN memory_message said ON said.round_id = barred.round_id
    JOIN memory_episodesource told ON told.message_id = said.id
    UNION
    SELECT episode.id FROM memory_episode episode
    JOIN memory_episodesource told ON told.episode_id = episode.id
    JOIN barred ON barred.space_id = episode.space_id AND barred.at = told.asked_at
    WHERE episode.space_id = ANY(%(spaces)s) AND (barred.round_id IS NULL OR told.message_id IS NULL)
    UNION
    SELECT id FROM memory_episode WHERE space_id IN (
        SELECT space.id FROM memory_space space LEFT JOIN memory_application app ON app.id = space.application_id
        WHERE space.id = ANY(%(spaces)s) AND coalesce(app.hold_for_review, space.hold_for_review)
    )
"""
_PASSAGES = f"SELECT passage.id FROM ({_WITHHELD}) withheld JOIN memory_passage passage ON episode_id = withheld.id"


def withheld(space_ids: Sequence[UUID]) -> list[UUID]:
    return [row[0] for row in sql.fetch(_WITHHELD, {"spaces": space_ids})]


def withheld_passages(space_ids: Sequence[UUID]) -> list[int]:
    return [row[0] for row in sql.fetch(_PASSAGES, {"spaces": space_ids})]


def barred_sources(round_ids: Collection[UUID]) -> QuerySet[MemorySource]:
    """Returns the words in these rounds for which an episode would be withheld."""
    thrown_out = Q(memory__status__in=[Memory.Status.REJECTED, Memory.Status.TRASHED])
    said = MemorySource.objects.filter(message__round__in=round_ids, is_context=False)
    return said.filter(thrown_out | Q(memory__category__muted=True))


def suppressed_among(space: Space, texts: Collection[str], *, rejected_too: bool = True) -> set[str]:
    """Returns those of the user's texts that say again what was once rejected or erased."""
    if not (texts and Tombstone.objects.filter(space=space, kind=suppression.KIND).exists()):
        return set()
    said = {Memory(space=space, text=clause): text for text in texts for clause in {text, *clauses_of(text)}}
    besides = () if rejected_too else Memory.objects.filter(space=space, status=Memory.Status.REJECTED)
    return {said[each] for each in suppression.suppressed_among(space.id, list(said), besides=besides)}
