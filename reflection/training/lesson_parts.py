"""What the evidence judge's lessons are made of, and the draws that its teachers share."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from reflection.reader import decisions
from reflection.reader.decisions import Encode, Pieces
from reflection.training.stories import Story, read_replies

Item = TypeVar("Item")


@dataclass(frozen=True)
class Probe:
    """What is blank or None isn't taught."""

    pieces: Pieces
    verdict: str = ""
    about: bool | None = None
    act: str = ""
    unfounded: frozenset[int] | None = None  # The ids among its own that nothing bears out.


@dataclass(frozen=True)
class Lesson:
    group: str
    context: Pieces
    probes: Sequence[Probe] = ()
    acts: Sequence[str] = ()  # Of the context's last turns.
    answers: int | None = None  # How many turns back the proposal stands, or 0 for none.
    asks: str = ""


class Teacher:
    def __init__(self, stories: Sequence[Story], encode: Encode, chance: random.Random) -> None:
        self.stories, self.encode, self.chance = stories, encode, chance
        self.replies = read_replies()
        asked = [each.text for story in stories for each in story.questions]
        counts = Counter(token for text in asked for token in set(self.ids(text)))
        self.framing = {token for token, count in counts.items() if count > len(asked) / 150}
        self._subjects = {story: self.subject(each.text for each in story.questions) for story in stories}
        self._by_language = defaultdict(list)
        for story in stories:
            self._by_language[story.language].append(story)

    def stranger(self, story: Story) -> Story:
        while (other := self.chance.choice(self._by_language[story.language])) is story:
            pass
        return other

    def neighbour(self, story: Story, among: Sequence[Story]) -> Story:
        """Draws a story on a like subject, in any language. The likest of all would often be on the very same one."""

        def likeness(other: Story) -> float:
            return len(self._subjects[story] & self._subjects[other]) / math.sqrt(len(self._subjects[other]) + 20)

        return max((each for each in self.some(among, 24) if each is not story), key=likeness)

    def subject(self, texts: Iterable[str]) -> set[int]:
        return {token for text in texts for token in self.ids(text)} - self.framing

    def ids(self, text: str) -> list[int]:
        return decisions.question(self.encode, text)[0]

    def some(self, among: Sequence[Item], most: int) -> list[Item]:
        return self.chance.sample(among, min(len(among), most))
