"""Puts a correction before what it corrects."""

from collections.abc import Mapping, Sequence

from memory.search.entries import Trait
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.ranker import Ranking
from memory.search.ranking.relevance import RELEVANT

# How far down the ranking a correction is looked for.
DEPTH = 10
# A long text that holds "instead" somewhere is not a correction.
_LONGEST = 80


def spoken(corpus: Corpus, ranking: Ranking) -> dict[int, list[int]]:
    """By row, the later rows that say that they correct something, and answer the query nearly as well."""
    layout, rows, relevance = corpus.layout, ranking.rows[:DEPTH].tolist(), ranking.relevance
    found: dict[int, list[int]] = {}
    for place, row in enumerate(rows):
        if not layout.traits[row] & Trait.CORRECTS or layout.length[row] > _LONGEST:
            continue
        previous = row + layout.to_previous[row]
        just_before = previous, previous + layout.to_previous[previous]
        for higher, other in enumerate(rows[:place]):
            is_later = (layout.at[row], layout.id[row]) > (layout.at[other], layout.id[other])
            shared, matched = (ranking.held[place] & ranking.held[higher]).sum(), ranking.held[higher].sum()
            means_as_much = relevance[place] >= max(RELEVANT, 0.8 * relevance[higher])
            if is_later and (0 < matched <= 2 * shared or means_as_much or other in just_before):
                found.setdefault(other, []).append(row)
    return found


def put_first(rows: Sequence[int], corrections: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """The new order, as a map from each row to the one whose place it takes. A correction may be new to the list."""
    ordered: dict[int, int] = {}
    seen: set[int] = set()

    def place(row: int, ranked: int) -> None:
        if row not in seen:
            seen.add(row)
            for correction in corrections.get(row, ()):
                place(correction, ranked)
            ordered[row] = ranked

    for row in rows:
        place(row, row)
    return ordered
