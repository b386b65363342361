"""Shows a passage as Search and Evidence do: as plain words with the matches marked, and a link to where it stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote
from uuid import UUID

from django.urls import reverse

from memory.language.sentences import split_losslessly
from memory.notes import rendering
from memory.search.hits import highlight

# In bytes. A shorter sentence may well stand earlier in the note too.
_TELLING = 20


@dataclass(frozen=True)
class Excerpt:
    spans: list[tuple[str, bool]]
    address: str


def excerpt_of(kind: str, source_id: UUID | str, text: str, *, start: int, matched: Sequence[str]) -> Excerpt:
    words = rendering.plain_text(text) if kind == "note" else text.strip()
    address = reverse(f"admin:{kind}", args=[source_id])
    return Excerpt(highlight(words, matched), address + _text_fragment(words) if kind == "note" and start else address)


def _text_fragment(words: str) -> str:
    """The browser scrolls to these words and marks them. They must stand within one paragraph or cell."""
    parts = [cell.removeprefix("• ") for sentence in split_losslessly(words) for cell in sentence.split(" · ")]
    sought = next((part for part in parts if len(part.encode()) >= _TELLING), max(parts, key=len, default=""))
    return f"#:~:text={quote(sought, safe='').replace('-', '%2D')}"
