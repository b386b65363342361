"""This module keeps the passages of episodes in step. Call it in the transaction that changes them."""

from collections.abc import Iterable, Iterator

from memory.episodes.models import Episode
from memory.index.chunking import Piece
from memory.index.entries import Trait, metadata_facets
from memory.index.passages import passages_of, scope_facets
from memory.index.storage import NewPassage, replace_passages


def index_episodes(episodes: Iterable[Episode]) -> None:
    """An episode is always one passage, so that a hit has its whole text."""

    def passages(episode: Episode) -> Iterator[NewPassage]:
        return passages_of(
            episode,
            [Piece(start=0, text=episode.text)],
            thread=episode.id,
            at=episode.at,
            traits=Trait.EPISODE | Trait.OWN,
            facets=[*scope_facets(episode.data_source, episode.project_id), *metadata_facets(episode.metadata)],
        )

    episodes = list(episodes)
    replace_passages("episode", episodes, (passages(episode) for episode in episodes if episode.text))
