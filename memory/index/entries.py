"""Works out from a passage's text what the index keeps about it: its traits, days, terms and facets."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import IntFlag

import numpy as np

from memory.index import days
from memory.language.cues import CUES
from memory.language.detection import UNSPACED_RUN
from memory.language.folding import fold
from memory.language.terms import split_words, term_key, terms

# A passage's position is its message's place in the conversation, shifted by this, plus its place in the message.
PIECE_BITS = 20


class Trait(IntFlag):
    """Traits are stored, so their values may never change."""

    MESSAGE = 1
    NOTE = 2
    MEMORY = 4
    USER = 8
    ASSISTANT = 16
    SYSTEM = 32
    TOOL = 64
    HAS_SPEAKER = 128
    QUESTION = 256
    ENDS_IN_QUESTION = 512
    FIRST_PERSON = 1024
    SECOND_PERSON = 2048
    TELLS_WHEN = 4096
    CORRECTS = 8192
    OWN = 16384  # Said by the space's own user.
    SPECIFIC = 32768  # It holds a name, a title or a number.
    EPISODE = 65536


# Each of these cues sets the trait of the same name.
_CUED = ("question", "first_person", "second_person", "tells_when", "corrects")


@dataclass(frozen=True)
class Reading:
    traits: int
    length: int
    first_day: int
    last_day: int
    terms: bytes  # Eight bytes a term: its key, then how often it occurs.


def read_passage(
    content: str, *, at: datetime, traits: int, title: str = "", facets: Iterable[str] = (), dated: int | None = None
) -> Reading:
    """A title's words count as the passage's own. Dates are looked for in the first `dated` characters, or in all."""
    folded = fold(content)
    traits |= sum(int(Trait[cue.upper()]) for cue in _CUED if CUES[cue].search(folded))
    if folded.rstrip().endswith("?"):
        traits |= Trait.ENDS_IN_QUESTION
    if CUES["specific"].search(content):
        traits |= Trait.SPECIFIC
    period = days.spoken_period(content[:dated], said=at) if dated != 0 else None
    counts = Counter(terms(f"{title}\n{content}"))
    length = counts.total()
    counts.update(set(facets))
    packed = np.array([term_key(term) << 8 | min(count, 255) for term, count in counts.items()], "<u8")
    return Reading(int(traits), length, period.first if period else 0, period.last if period else 0, packed.tobytes())


def facet(name: str, *values: object) -> str:
    """A facet is a label that is indexed like a term, so that filtering by it is a look-up. No text gives one."""
    return "\0".join(["", name, *map(str, values)])


def speaker_facets(speaker: str) -> list[str]:
    """A query may use any word of a name, or just the family or given name of 田中太郎."""
    folded = fold(speaker)
    names = split_words(folded) + [part for run in UNSPACED_RUN.findall(folded) for part in (run[:2], run[-2:])]
    return [facet("speaker", folded), *(facet("name", name) for name in names)] if speaker else []


def metadata_facets(metadata: Mapping[str, object]) -> list[str]:
    # As in JSON, 1.0 equals 1, and neither equals "1" or true.
    whole = {key: int(value) for key, value in metadata.items() if isinstance(value, float) and value.is_integer()}
    return [facet("metadata", key, json.dumps(value)) for key, value in {**metadata, **whole}.items()]
