"""These functions load an export's episodes, without the words that the space has erased."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from memory.conversations.models import Message
from memory.episodes import removal, withholding
from memory.episodes.indexing import index_episodes
from memory.episodes.models import Episode, EpisodeSource
from memory.language.masking import masked
from memory.suppression import tombstones
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.loader import Loader


def check_episode(loader: Loader, episode: Episode, record: Mapping[str, Any]) -> None:
    # An extract is made again from those of its sources that are admitted.
    episode.text = masked(episode.text) if episode.method == Episode.Method.LLM else ""


def admit_episodes(loader: Loader, episodes: list[Episode]) -> list[Episode]:
    streams = {(each.data_source, each.imported) for each in episodes}
    cleared = {each for each in streams if exclusions.is_excluded(loader.upload, each[0], imported=each[1])}
    episodes = [each for each in episodes if (each.data_source, each.imported) not in cleared]
    _bring_back(loader, episodes)
    return episodes


def check_source(loader: Loader, source: EpisodeSource, record: Mapping[str, Any]) -> None:
    source.quote = masked(source.quote)
    vars(source)["had_message"] = record.get("message") is not None


def admit_sources(loader: Loader, sources: list[EpisodeSource]) -> list[EpisodeSource]:
    """A source stays out if its message did, or lost its words on the way in. So does the rest of its exchange."""
    said = dict(Message.objects.filter(id__in={each.message_id for each in sources}).values_list("id", "content"))
    own = {each.quote for each in sources if each.role == Message.Role.USER}
    erased = withholding.suppressed_among(loader.space, own, rejected_too=False)

    def is_gone(source: EpisodeSource) -> bool:
        is_missing = source.quote not in said[source.message_id] if source.message_id else vars(source)["had_message"]
        return is_missing or source.quote in erased

    gone = {(each.episode_id, each.asked_at) for each in sources if is_gone(each)}
    is_in_doubt = exclusions.is_learned_excluded(loader.upload)
    retold = {each.episode_id for each in sources if is_in_doubt or (each.episode_id, each.asked_at) in gone}
    Episode.objects.filter(id__in=retold).update(text="", method=Episode.Method.BUILTIN)
    sources = [each for each in sources if (each.episode_id, each.asked_at) not in gone]
    _bring_back(loader, sources)
    return sources


def settle_sources(sources: list[EpisodeSource]) -> None:
    for episode in Episode.objects.filter(id__in={each.episode_id for each in sources}):
        if episode.method == Episode.Method.LLM:
            index_episodes([episode])
        else:
            removal.retell(episode)


def finish_episodes(episodes: QuerySet[Episode]) -> None:
    Episode.objects.filter(id__in=episodes.filter(sources=None).values("id")).delete()
    for episode in episodes.filter(text=""):
        removal.retell(episode)


def _bring_back(loader: Loader, rows: list[Episode] | list[EpisodeSource]) -> None:
    """What was only cleared may return, and a restore must not take it away again."""
    for row_id in tombstones.suppressed(loader.space.id, removal.KIND, [str(row.id) for row in rows]):
        tombstones.unsuppress(loader.space.id, removal.KIND, row_id)
