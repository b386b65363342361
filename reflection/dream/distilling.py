"""Merges statements without a language model: it drops filler and restatements, and says a shared opening once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from memory.language.detection import language_or_script
from memory.language.sentences import join_sentences, split_losslessly
from reflection.dream.losslessness import find_fault
from reflection.lifecycle.wording import NEGATIONS, PATTERNS, tokens, without_filler

SHORTEST_OPENING = 4  # In bytes, which weigh a Han character about as tokens do.

_STOPS = ".!。！"
_LEADING = regex.compile("^(?:[，、]|的(?!确))")
_OWN_STRUCTURE = regex.compile(r"[;；：?？\"“「(（](?!\d{4}-\d\d-\d\d)|:\s")
# Between two words, unless both are parts of a name or one is a number, which belongs with its neighbour.
_SPACED_CUT = regex.compile(r"(?<![\d\p{Sc}])(?:(?<!\p{Lu}\S*) |(?<=\p{Lu}\S*) (?!\p{Lu}|\d))")


def distil(sources: Sequence[str]) -> str:
    """Takes the sources oldest first. Where shortening would lose something, it joins them as they are."""
    is_unspaced = language_or_script(sources[0]) in ("zh", "ja")
    trimmed = [join_sentences(map(without_filler, split_losslessly(source))) for source in sources]
    shortened = _written(_factored(_without_restatements(trimmed), is_unspaced), is_unspaced)
    return _written(sources, is_unspaced) if find_fault(sources, shortened) else shortened


def _written(parts: Sequence[str], is_unspaced: bool) -> str:
    stop = "。" if is_unspaced else "."
    return join_sentences([part if part.endswith((*_STOPS, "?", "？")) else part + stop for part in parts])


def _without_restatements(texts: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for text in sorted(texts, key=len, reverse=True):
        if not any(_says_all_of(other, text) for other in kept):
            kept.append(text)
    return sorted(kept, key=texts.index)


def _says_all_of(longer: str, text: str) -> bool:
    ends = [found.start() for found in PATTERNS["elaboration"].finditer(longer)]
    return _letters(text) in map(_letters, (*split_losslessly(longer), *(longer[:end] for end in ends)))


def _letters(text: str) -> str:
    return str(PATTERNS["article"].sub("", text)).rstrip(_STOPS).casefold()


def _factored(texts: Sequence[str], is_unspaced: bool) -> list[str]:
    """Takes the opening that saves most, again and again."""
    lines = dict(enumerate(texts))
    openings = {place: list(_openings(text, is_unspaced)) for place, text in lines.items()}
    while True:
        sharing = defaultdict(list)
        for place, own in openings.items():
            for opening in own:
                sharing[opening].append(place)
        best = max(sharing, key=lambda opening: len(opening.encode()) * (len(sharing[opening]) - 1), default="")
        if len(places := sharing[best]) < 2:
            return [lines[place] for place in sorted(lines)]
        items = [lines.pop(place)[len(best) :].strip().rstrip(_STOPS) for place in places]
        lines[places[0]] = _listed(best, items, is_unspaced)
        openings = {place: own for place, own in openings.items() if place not in places}


def _openings(text: str, is_unspaced: bool) -> Iterator[str]:
    if len(split_losslessly(text)) > 1 or _OWN_STRUCTURE.search(text):
        return
    if is_unspaced:
        cuts = [end for end in range(2, len(text)) if PATTERNS["opening_end"].search(text, max(end - 6, 0), end)]
    else:
        cuts = [found.start() for found in _SPACED_CUT.finditer(text)]
    for cut in cuts:
        opening = text[:cut]
        if any(token.role in NEGATIONS for token in tokens(opening)):
            return  # Each statement keeps its own negation, where it can't be overlooked.
        if len(opening.encode()) >= SHORTEST_OPENING and not PATTERNS["dangling"].search(opening) and text[cut + 2 :]:
            yield opening


def _listed(opening: str, items: list[str], is_unspaced: bool) -> str:
    opening = opening.rstrip(",，、 ")
    if not is_unspaced:
        return f"{opening}: {'; '.join(items)}"
    return f"{opening}：{'；'.join(_LEADING.sub('', item) for item in items)}"
