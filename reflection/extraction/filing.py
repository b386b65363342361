"""Files what either extractor found under the custom categories."""

from dataclasses import replace

from memory.identity.spaces.policy import Definition
from reflection.extraction.candidates import Brief, Extraction, MemoryCandidate
from reflection.reader.model import Reader

FITS = 0.6


def file_memories(extraction: Extraction, brief: Brief, reader: Reader | None) -> Extraction:
    if not (reader and brief.categories):
        return extraction
    return replace(extraction, memories=tuple(_filed(each, brief, reader) for each in extraction.memories))


def _filed(candidate: MemoryCandidate, brief: Brief, reader: Reader) -> MemoryCandidate:
    chance, name = max((reader.serves(_described(each), candidate.text), each["name"]) for each in brief.categories)
    return replace(candidate, category=name) if chance >= FITS else candidate


def _described(category: Definition) -> str:
    examples = f" ({', '.join(category['examples'])})" if category["examples"] else ""
    return f"{category['name']}: {category['description']}{examples}"
