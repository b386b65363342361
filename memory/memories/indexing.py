"""This module keeps the passages of memories in step. Call it in the transaction that changes them."""

from collections.abc import Iterable, Iterator

from memory.index.chunking import split_text
from memory.index.entries import Trait, metadata_facets, speaker_facets
from memory.index.passages import passages_of, scope_facets
from memory.index.storage import NewPassage, replace_passages
from memory.memories.models import Memory


def index_memories(memories: Iterable[Memory]) -> None:
    def passages(memory: Memory) -> Iterator[NewPassage]:
        facets = [
            *scope_facets(memory.data_source, memory.project_id),
            *speaker_facets(memory.speaker),
            *metadata_facets(memory.metadata),
        ]
        return passages_of(
            memory,
            split_text(memory.text),
            thread=memory.id,
            at=memory.at,
            traits=Trait.MEMORY | (Trait.OWN if memory.own else 0),
            speaker=memory.speaker,
            facets=facets,
        )

    memories = list(memories)
    replace_passages("memory", memories, map(passages, filter(_is_findable, memories)))


def _is_findable(memory: Memory) -> bool:
    return memory.status not in (Memory.Status.TRASHED, Memory.Status.REJECTED) and memory.stage != Memory.Stage.PRUNED
