"""Turns the stories into what the evidence judge is shown in one pass, and what it should answer."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import regex

from reflection.reader import decisions
from reflection.reader.decisions import Encode, Pieces, Turn
from reflection.training.examples import Asked, Pair
from reflection.training.stories import Question, Story, read_general, read_replies

_VERDICTS = {"+": "holds", "-": "against"}
_ANSWERS = ("yes", "no", "wait")
# How likely a turn is to be judged in a pass. Most of it goes to where a false yes could come from.
_CHANCES = {"yes": 1, "no": 0.7, "wait": 0.8, "back": 0.3, "proposal": 0.3, "attempt": 0.12}
_PHRASE = regex.compile(r"\b(?:an? )?[A-Za-z]{5,}(?: [a-z]{4,})?\b|[\p{Han}\p{Katakana}ー]{2,5}")
_MENTIONS = {"en": "mentions {}", "zh": "提到{}", "ja": "{}に触れている"}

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
    asks_approval: bool | None = None


class Teacher:
    def __init__(self, stories: Sequence[Story], encode: Encode, chance: random.Random) -> None:
        self.stories, self.encode, self.chance = stories, encode, chance
        self.general = list(read_general())
        self.replies = read_replies()
        asked = [each.text for story in stories for each in story.questions]
        counts = Counter(token for text in asked for token in set(self._ids(text)))
        self.framing = {token for token, count in counts.items() if count > len(asked) / 150}

    def of_stories(self) -> Iterator[Lesson]:
        for story in self.stories:
            for place, said in enumerate(story.said):
                is_reply = said.turn.role == "user" and len(story.up_to(place)) > 1
                if self.chance.random() < _CHANCES.get(said.act, 0.45 if is_reply else 0.15):
                    yield self._turn(story, place)
                yield from self._undoings(story, place)
                yield from self._answered_otherwise(story, place)
            for each in story.questions:
                if self.chance.random() < (0.04 if each.asks_approval else 0.3):
                    yield Lesson("asks", decisions.question(self.encode, each.text), asks_approval=each.asks_approval)
        for acts, _is_question, text in self.general:
            yield Lesson("asks", decisions.question(self.encode, text), asks_approval=acts == {"yes"})

    def of_asked(self, asked: Sequence[Asked], count: int) -> Iterator[Lesson]:
        """Evidence is also sought on plain facts."""
        for each in self.chance.choices([each for each in asked if each.helping], k=count):
            line = self.chance.choice(each.helping)
            role = "assistant" if line.startswith("A: ") else self.chance.choice(("user", "user", None))
            others = [other for other in asked if other.said == each.said and line not in other.helping]
            probes = [
                Probe(decisions.question(self.encode, one.question), about=one is each)
                for one in (each, *self._some(others, 1))
            ]
            yield Lesson("facts", decisions.conversation(self.encode, [Turn(role, line.removeprefix("A: "))]), probes)
            if self.chance.random() < 0.3:
                yield Lesson("asks", decisions.question(self.encode, each.question), asks_approval=False)

    def of_pairs(self, pairs: Sequence[Pair], count: int) -> Iterator[Lesson]:
        """A fact is contradicted as a decision is."""
        for earlier in self.chance.choices([each.earlier for each in pairs if each.bearing == "ends"], k=count):
            probes = [
                self._later([Turn("user", each.later)], undoes=each.bearing in ("ends", "moved"))
                for each in self._some([each for each in pairs if each.earlier == earlier], 3)
            ]
            stated = Turn(self.chance.choice(("user", None)), earlier)
            yield Lesson("changes", decisions.decision(self.encode, [stated]), probes)

    def _turn(self, story: Story, place: int) -> Lesson:
        said, places = story.said[place], story.up_to(place)
        answers = None
        if said.act in _ANSWERS:
            places = sorted({*places, place if said.refers_to is None else said.refers_to})
            answers = 0 if said.refers_to is None else places[::-1].index(said.refers_to)
        context = decisions.conversation(self.encode, self._varied(story, story.turns(places)))
        probes = [*self._questions(story, place, context), *self._checks(story, place)]
        acts = [story.said[each].act for each in places]
        return Lesson(f"{'yes' if said.act == 'yes' else 'turn'} {story.language}", context, probes, acts, answers)

    def _answered_otherwise(self, story: Story, place: int) -> Iterator[Lesson]:
        """The same proposal with another answer shows that the verdict hangs on the answer."""
        said = story.said[place]
        decided = [each for each in story.questions if each.asks_approval and each.marks.get(place) in _VERDICTS]
        if said.act not in ("yes", "no") or said.refers_to not in story.up_to(place) or not decided:
            return
        # A yes that fits any proposal can't choose among options, or add a detail.
        is_plain = said.act == "no" or len(self._ids(said.turn.text)) < 12
        is_plain &= not any(said.refers_to in each.marks and place not in each.marks for each in story.questions)
        misses = [each for each in story.questions if not each.marks]
        for act in ["yes"] * is_plain + [self.chance.choice(("no", "no", "wait", "wait", "observation", "other"))]:
            # A wrapped order looks the most like a yes, so it is drawn more often, and the bare order with it.
            replies, orders = self.replies[story.language, act], self.replies[story.language, "order"]
            replies = [*replies, *orders * 3] if act == "yes" else replies
            [reply] = self.chance.choices(replies, [6 if "{}" in each else 1 for each in replies])
            turns = [*story.turns(story.up_to(place))[:-1], Turn("user", reply.format(self.chance.choice(orders)))]
            verdict = {"yes": "holds", "no": "against"}.get(act, "neither")
            probes = [Probe(decisions.question(self.encode, each.text), verdict) for each in self._some(decided, 2)]
            probes += [Probe([self._ids(each.text)], "neither", False) for each in self._some(misses, act == "yes")]
            yield Lesson(f"replies {story.language}", decisions.conversation(self.encode, turns), probes, [act])

    def _varied(self, story: Story, turns: list[Turn]) -> list[Turn]:
        """Real conversations have other matters before this one, and real turns run on."""
        draw, other = self.chance.random(), self._stranger(story)
        if draw < 0.1 and len(turns) < 4:
            return [*other.turns(other.up_to(len(other.said) - 1))[-2:], *turns]
        asides = [each.turn.text for each in other.said if each.act == "observation" and each.turn.role != "tool"]
        if draw > 0.92 and asides:
            place = self.chance.randrange(len(turns))
            longer = " ".join(self.chance.sample([turns[place].text, asides[0]], 2))
            return [*turns[:place], Turn(turns[place].role, longer), *turns[place + 1 :]]
        return turns

    def _questions(self, story: Story, place: int, context: Pieces) -> Iterator[Probe]:
        act = story.said[place].act
        bearing = [each for each in story.questions if place in each.marks]
        others = [each for each in story.questions if place not in each.marks]
        chosen = [*bearing, *others] if act == "yes" else [*self._some(bearing, 2), *self._some(others, 1)]
        if self.chance.random() < 0.3:
            # A question that bears on a turn of its own story may be general enough to bear on this one.
            chosen += self._some([each for each in self._stranger(story).questions if not each.marks], 1)
        if self.chance.random() < 0.2:
            acts, _is_question, text = self.chance.choice([each for each in self.general if each[1]])
            chosen.append(Question(text, True, {place: "+"} if act in acts else {}))
        true = {token for each in bearing for token in self._ids(each.text)}
        known = true | self.framing | {token for piece in context for token in piece}
        for each in chosen:
            pieces, mark = decisions.question(self.encode, self._typed(each.text)), each.marks.get(place)
            # What sets a near miss apart is in no true question. If most of it is new, it is only worded differently.
            new = frozenset(pieces[0]) - known
            is_clear = act == "yes" and each.asks_approval and mark is None and 0 < len(new) <= 4
            unfounded = frozenset() if mark == "+" else new if is_clear else None
            yield Probe(pieces, _VERDICTS.get(mark or "", "neither"), mark is not None, unfounded=unfounded)

    def _checks(self, story: Story, place: int) -> Iterator[Probe]:
        true = [text for text, places in story.checks.items() if place in places]
        false = [text for text, places in story.checks.items() if place not in places]
        chosen = {**dict.fromkeys(self._some(true, 2), True), **dict.fromkeys(self._some(false, 1), False)}
        general = {text: story.said[place].act in acts for acts, is_question, text in self.general if not is_question}
        if self.chance.random() < 0.5:
            [text] = self.chance.choices(list(general), [3 if holds else 1 for holds in general.values()])
            chosen[text] = general[text]
        if self.chance.random() < 0.35:
            yield from self._keywords(story, place)
        for text, holds in chosen.items():
            yield Probe(decisions.check(self.encode, self._typed(text)), "holds" if holds else "neither")

    def _keywords(self, story: Story, place: int) -> Iterator[Probe]:
        """As a question or a check, bare words hold of a turn that has them."""
        whole = " ".join(each.turn.text for each in story.said)
        foreign = [each for each in _PHRASE.findall(self._stranger(story).said[0].turn.text) if each not in whole]
        for holds, phrases in ((True, _PHRASE.findall(story.said[place].turn.text)), (False, foreign)):
            for phrase in self._some(phrases, 1):
                if self.chance.random() < 0.3:
                    yield Probe(decisions.question(self.encode, phrase), about=holds)
                else:
                    text = self.chance.choice(("{}", _MENTIONS[story.language])).format(phrase)
                    yield Probe(decisions.check(self.encode, text), "holds" if holds else "neither")

    def _undoings(self, story: Story, place: int) -> Iterator[Lesson]:
        said = story.said[place]
        undoing = [each for each, one in enumerate(story.said) if one.act == "back" and one.refers_to == place]
        later = [each for each in range(place + 1, len(story.said)) if story.said[each].turn.role == "user"]
        if not undoing and not (said.act == "yes" and self.chance.random() < (0.8 if later else 0.35)):
            return
        earlier = story.turns([place] if said.refers_to is None else [said.refers_to, place])
        probes = list(self._unrelated(story, earlier, 2 if undoing else 1))
        if said.act == "yes" and sum(each.act == "yes" for each in story.said) == 1:
            probes += self._outright(story, place)
        for each in sorted({*later, *undoing}):
            # The first turn of a conversation may be read after the end of the one before.
            opens, is_bare = len(story.up_to(each)) == 1, story.said[each].is_bare
            for across in (False, True) if opens and is_bare else (opens and self.chance.random() < 0.25,):
                undoes = each in undoing and not (is_bare and opens and not across)
                turns = story.turns(story.up_to(each, across=across))
                probes.append(self._later(turns, undoes=undoes, act=story.said[each].act))
        yield Lesson(f"undoing {story.language}", decisions.decision(self.encode, earlier), probes)

    def _outright(self, story: Story, place: int) -> Iterator[Probe]:
        """The stories' own reversals are mostly oblique. These are plain, and name this subject, another or none."""

        def worded(act: str, of: Story) -> list[Turn]:
            return [Turn("user", self.chance.choice(self.replies[story.language, act]).format(of.title))]

        other = self._stranger(story)
        is_own = self.chance.random() < 0.75
        acknowledged = [each.turn for each in story.said[place + 1 : place + 2] if each.act == "attempt"]
        before = [*story.turns(story.up_to(place)), *acknowledged] if is_own else [each.turn for each in other.said[:3]]
        yield self._later([*before, *worded("undo", story)], undoes=is_own)
        for act, of in (("back", story), self.chance.choice([("back", other), ("mention", story)])):
            yield self._later(worded(act, of), undoes=act == "back" and of is story)

    def _unrelated(self, story: Story, earlier: list[Turn], count: int) -> Iterator[Probe]:
        """Of many reversals in other stories, those that share the most with this decision are taken."""
        wanted = set(self._ids(" ".join(turn.text for turn in earlier)))
        found = []
        for other in (self._stranger(story) for _ in range(20)):
            for place, said in enumerate(other.said):
                if said.act == "back" or (said.act == "no" and said.refers_to is not None):
                    ids = set(self._ids(said.turn.text))
                    found.append((len(wanted & ids) / math.sqrt(len(ids)) + self.chance.random(), other, place))
        for _shared, other, place in sorted(found, key=lambda each: -each[0])[:count]:
            turns = other.turns(other.up_to(place))
            if len(turns) == 1 and not other.said[place].is_bare and self.chance.random() < 0.2:
                turns = [*earlier, *turns]
            elif other.said[place].is_bare and self.chance.random() < 0.3:
                turns = turns[-1:]
            yield self._later(turns, undoes=False)

    def _later(self, turns: Sequence[Turn], *, undoes: bool, act: str = "") -> Probe:
        pieces = decisions.conversation(self.encode, turns, short=True)
        return Probe(pieces, "against" if undoes else "neither", act=act)

    def _stranger(self, story: Story) -> Story:
        others = [each for each in self.stories if each.language == story.language and each is not story]
        return self.chance.choice(others)

    def _ids(self, text: str) -> list[int]:
        return decisions.question(self.encode, text)[0]

    def _typed(self, text: str) -> str:
        return text.lower().rstrip("?？.。") if self.chance.random() < 0.1 else text

    def _some(self, among: Sequence[Item], most: int) -> list[Item]:
        return self.chance.sample(among, min(len(among), most))
