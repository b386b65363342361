"""Takes words out of episodes, and deletes them. Callers have checked the rights, and opened a transaction.

A restore repeats each removal by its tombstone. The log of erasures can't hold it: the rows that the log names may have
expired before the backup was made, and an older version would fail on a new kind of entry.
"""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memory.conversations.models import Message, Round
from memory.core.batching import batched
from memory.episodes import wording
from memory.episodes.indexing import index_episodes
from memory.episodes.models import Episode, EpisodeSource
from memory.identity.access import Actor
from memory.suppression import tombstones
from memory.suppression.models import Tombstone

KIND = "episode"
AT_ONCE = 500


def delete(episodes: QuerySet[Episode], *, for_good: bool) -> None:
    """Their rounds stay marked as read, so they aren't made again. An export brings back only what was cleared."""
    for batch in batched(list(episodes.values_list("space", "id")), AT_ONCE):
        for space_id in {space_id for space_id, _id in batch}:
            ids = [episode_id for space, episode_id in batch if space == space_id]
            tombstones.suppress(space_id, KIND, map(str, ids))
            if for_good:
                tombstones.suppress_rows(space_id, ids)
            Episode.objects.filter(id__in=ids).delete()


def of_stream(space_id: UUID, data_source: str, *, imported: bool) -> QuerySet[Episode]:
    return Episode.objects.filter(space=space_id, data_source=data_source, imported=imported)


def drop(sources: Iterable[EpisodeSource], *, also: Collection[UUID] = (), for_good: bool = True) -> None:
    """Tells their episodes, and `also` these, from the sources that are left: a model's text may put words any way."""
    going = {source.id: source.episode_id for source in sources}
    for episode in _locked({*going.values(), *also}):
        ids = [source_id for source_id, episode_id in going.items() if episode_id == episode.id]
        tombstones.suppress(episode.space_id, KIND, map(str, ids))
        if for_good:
            tombstones.suppress_rows(episode.space_id, [episode.id])
        if ids or episode.method == Episode.Method.LLM:
            EpisodeSource.objects.filter(id__in=ids).delete()
            episode.version += 1
            retell(episode)


def retell(episode: Episode) -> None:
    """Makes the text from the episode's sources. With none left, it deletes the episode."""
    if not (sources := list(episode.sources.all())):
        delete(Episode.objects.filter(id=episode.id), for_good=False)
        return
    episode.text = wording.fitted([(source.role, source.quote) for source in sources])
    episode.open, episode.method = any(source.leaves_open for source in sources), Episode.Method.BUILTIN
    episode.save(update_fields=["text", "open", "method", "version"])
    index_episodes([episode])


def drop_rounds(rounds: QuerySet[Round]) -> None:
    drop(EpisodeSource.objects.filter(message__round__in=rounds), for_good=False)


def keep_only(message: Message, left: str) -> None:
    """Follows a message of which only `left` remains."""
    told = EpisodeSource.objects.filter(message__round=message.round_id)
    if sources := list(told):
        gone = [each for each in sources if each.message_id == message.id and each.quote not in left]
        drop(gone, also={each.episode_id for each in sources})


def withdraw(actor: Actor, round_: Round) -> None:
    """Takes back a round that is marked as an error. It is read again if the mark is taken away."""
    rounds = Round.objects.filter(id=round_.id)
    rounds.exclude(episode=None).update(read_for_episode=False)
    drop_rounds(rounds)


def remove_again() -> None:
    """Repeats the removals that a restored backup is too old to know. Call it once the tombstones are back."""
    for space_id in list(Tombstone.objects.filter(kind=KIND).values_list("space", flat=True).distinct()):
        with transaction.atomic():
            episodes = Episode.objects.filter(space=space_id)
            delete(episodes.filter(id__in=_removed(space_id, episodes)), for_good=False)
            sources = EpisodeSource.objects.filter(episode__space=space_id)
            drop(sources.filter(id__in=_removed(space_id, sources)), for_good=False)


def _removed(space_id: UUID, rows: QuerySet[Episode] | QuerySet[EpisodeSource]) -> list[str]:
    batches = batched(map(str, rows.values_list("id", flat=True)), AT_ONCE)
    return [row_id for batch in batches for row_id in tombstones.suppressed(space_id, KIND, batch)]


def _locked(ids: Collection[UUID]) -> list[Episode]:
    return list(Episode.objects.filter(id__in=ids).select_for_update(no_key=True).order_by("id"))
