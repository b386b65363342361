"""Finds related statements, in a time that grows with their number and no faster."""

import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import islice, pairwise, takewhile

from memory.language.sentences import split_losslessly
from reflection.dream.losslessness import in_conflict
from reflection.lifecycle.wording import COMMON, PATTERNS, Role, tokens, without_filler

MOST_SOURCES = 8
MOST_CHARACTERS = 800
RELATED = 0.3  # The share of their topics that two statements need in common, unless they share a name.
_TOPICS_FOLLOWED = 6
_CANDIDATES_PER_TOPIC = 16


def find_groups(texts: Sequence[str], *, followers: Container[int] = ()) -> list[list[int]]:
    """Returns groups of indexes into `texts`. What is left over holds no further group, so a second run finds nothing.

    The texts at `followers` may join a group, but never start one.
    """
    usable = {place: without_filler(text) for place, text in enumerate(texts) if len(text) <= MOST_CHARACTERS // 2}
    left = {place: text for place, text in usable.items() if not PATTERNS["pointer"].search(text)}
    topics = {place: _topics(text) for place, text in left.items()}
    groups: list[list[int]] = []
    while found := list(_one_pass(left, topics, followers)):
        groups += found
        taken = {place for group in found for place in group}
        left = {place: text for place, text in left.items() if place not in taken}
    return groups


def _topics(text: str) -> dict[str, bool]:
    """Returns a text's topics, and whether each is a name. Han characters count in pairs."""
    topics = {}
    for sentence in split_losslessly(text):
        read = tokens(sentence)
        for token in read:
            if token.role in (Role.WORD, Role.NAME) and len(token.text) > 1 and token.text not in COMMON:
                topics[token.text] = token.role == Role.NAME
        han = [token.text for token in read if token.role == Role.WORD and len(token.text) == 1]
        for common in COMMON.intersection(map("".join, pairwise(han))):
            sentence = sentence.replace(common, " ")
        pairs = [pair for pair in map("".join, pairwise(han)) if pair in sentence and not pair.isascii()]
        # Nothing marks a name here, but what comes first is mostly the subject.
        topics |= {pair: pair == pairs[0] for pair in pairs}
    return topics


def _one_pass(
    texts: dict[int, str], topics: dict[int, dict[str, bool]], followers: Container[int]
) -> Iterator[list[int]]:
    # In alphabetical order, the first few under a topic are those that open most alike.
    order = sorted(texts, key=texts.__getitem__)
    filed: dict[str, OrderedDict[int, None]] = defaultdict(OrderedDict)
    for place in order:
        for topic in topics[place]:
            filed[topic][place] = None
    weights = {topic: math.log(2 + len(order) / len(places)) for topic, places in filed.items()}
    taken: set[int] = set()

    def take(place: int) -> None:
        taken.add(place)
        for topic in topics[place]:
            del filed[topic][place]

    for seed in order:
        if seed in taken or seed in followers:
            continue
        take(seed)
        shared = (topic for topic in topics[seed] if filed[topic])
        followed = sorted(shared, key=lambda topic: (not topics[seed][topic], -weights[topic]))[:_TOPICS_FOLLOWED]
        met = Counter(place for topic in followed for place in islice(filed[topic], _CANDIDATES_PER_TOPIC))
        ranked = sorted(
            (place for place in met if _are_related(topics[seed], topics[place])),
            key=lambda place: -_closeness(texts[seed], texts[place], topics[seed].keys() & topics[place], weights),
        )
        group = _gathered(seed, ranked[: 2 * MOST_SOURCES], texts)
        for place in group[1:]:
            take(place)
        if len(group) > 1:
            yield sorted(group)


def _are_related(one: dict[str, bool], other: dict[str, bool]) -> bool:
    shared = one.keys() & other.keys()
    return any(one[topic] and other[topic] for topic in shared) or len(shared) >= RELATED * max(len(one), len(other))


def _closeness(one: str, other: str, shared: set[str], weights: dict[str, float]) -> float:
    opening = takewhile(lambda pair: pair[0] == pair[1], zip(one.encode(), other.encode(), strict=False))
    return sum(weights[topic] for topic in sorted(shared)) + len(list(opening)) / 2


def _gathered(seed: int, candidates: Sequence[int], texts: dict[int, str]) -> list[int]:
    group = [seed]
    for place in candidates:
        fits = len(group) < MOST_SOURCES and sum(len(texts[each]) for each in (*group, place)) <= MOST_CHARACTERS
        if fits and not any(in_conflict(texts[place], texts[member]) for member in group):
            group.append(place)
    return group
