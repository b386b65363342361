"""Puts a correction before what it corrects."""

from collections.abc import Mapping, Sequence

from memory.index.entries import Trait
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.ranker import Ranking
from memory.search.ranking.relevance import RELEVANT

# A correction is looked for among this many of the best passages.
DEPTH = 10
# A long text that holds "instead" somewhere is not a correction.
_LONGEST = 80


def arrange(corpus: Corpus, ranking: Ranking, learned: Mapping[int, Sequence[int]]) -> list[tuple[int, int]]:
    """Returns the rows in their final order, each with the place in the ranking that it holds or takes over.

    `learned` gives the rows that are known to correct a row. They may be new to the ranking.
    """
    corrections = {**_spoken(corpus, ranking), **learned}
    arranged: list[tuple[int, int]] = []
    sources: set[int] = set()

    def add(row: int, place: int) -> None:
        source = row + int(corpus.layout.to_source[row])
        if source not in sources:
            sources.add(source)
            for correction in corrections.get(row, ()):
                add(correction, place)
            arranged.append((row, place))

    for place, row in enumerate(ranking.rows.tolist()):
        add(row, place)
    return arranged


def relevance_by_row(ranking: Ranking, learned: Mapping[int, Sequence[int]]) -> dict[int, float]:
    """A correction is at least as relevant as anything that it corrects, so that no threshold keeps the old alone."""
    own = dict(zip(ranking.rows.tolist(), ranking.relevance.tolist(), strict=True))
    highest = dict(own)
    for row, later_rows in learned.items():
        for later in later_rows:
            highest[later] = max(highest.get(later, 0), own[row])
    return highest


def _spoken(corpus: Corpus, ranking: Ranking) -> dict[int, list[int]]:
    """Maps a row to the later rows that say that they correct something, and answer the query nearly as well."""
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
