"""Turns the stories into lessons on what a turn is to a question or a check."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from reflection.reader import decisions
from reflection.reader.decisions import ANY_APPROVAL, APPROVAL, OTHER, Pieces, Turn
from reflection.training.examples import Asked
from reflection.training.lesson_parts import Lesson, Probe, Teacher
from reflection.training.stories import Question, Story, read_general

_VERDICTS = {"+": "holds", "-": "against"}
_ANSWERS = ("yes", "no", "wait")
# How likely a turn is to be judged in a pass. Most of it goes to where a false yes could come from.
_CHANCES = {"yes": 1, "no": 0.45, "wait": 0.8, "back": 0.15, "proposal": 0.12, "attempt": 0.05}
_PHRASE = regex.compile(r"\b(?:an? )?[A-Za-z]{5,}(?: [a-z]{4,})?\b|[\p{Han}\p{Katakana}ー]{2,5}")
_MENTIONS = {"en": "mentions {}", "zh": "提到{}", "ja": "{}に触れている"}


class QuestionTeacher(Teacher):
    @cached_property
    def general(self) -> list[tuple[set[str], bool, str]]:
        return list(read_general())

    def of_stories(self) -> Iterator[Lesson]:
        for story in self.stories:
            for place, said in enumerate(story.said):
                is_reply = said.turn.role == "user" and len(story.up_to(place)) > 1
                if self.chance.random() < _CHANCES.get(said.act, 0.4 if is_reply else 0.05):
                    yield self._turn(story, place)
                if self.chance.random() < 0.35:
                    yield from self._answered_otherwise(story, place)
            for each in story.questions:
                if self.chance.random() < (0.025 if each.asks_approval else 0.2):
                    yield self._asking(each.text, APPROVAL if each.asks_approval else OTHER)
        for acts, _is_question, text in self.general:
            yield from [self._asking(text, ANY_APPROVAL if acts == {"yes"} else OTHER) for _ in range(2)]

    def of_asked(self, asked: Sequence[Asked], count: int) -> Iterator[Lesson]:
        """Evidence is also sought on plain facts."""
        for each in self.chance.choices([each for each in asked if each.helping], k=count):
            line = self.chance.choice(each.helping)
            role = "assistant" if line.startswith("A: ") else self.chance.choice(("user", "user", None))
            others = [other for other in asked if other.said == each.said and line not in other.helping]
            probes = [
                Probe(decisions.question(self.encode, one.question), about=one is each)
                for one in (each, *self.some(others, 1))
            ]
            yield Lesson("facts", decisions.conversation(self.encode, [Turn(role, line.removeprefix("A: "))]), probes)
            if self.chance.random() < 0.3:
                yield self._asking(each.question, OTHER)

    def _asking(self, text: str, asks: str) -> Lesson:
        return Lesson("asks", decisions.question(self.encode, self._typed(text)), asks=asks)

    def _turn(self, story: Story, place: int) -> Lesson:
        said, places = story.said[place], story.up_to(place)
        answers = None
        if said.act in _ANSWERS:
            places = sorted({*places, place if said.refers_to is None else said.refers_to})
            answers = 0 if said.refers_to is None else places[::-1].index(said.refers_to)
        turns, passed_over = self._varied(story, story.turns(places))
        context = decisions.conversation(self.encode, turns)
        probes = list(self._questions(story, place, context, passed_over))
        probes += self._checks(story, place) if self.chance.random() < 0.5 else []
        acts = [story.said[each].act for each in places]
        return Lesson(f"{'yes' if said.act == 'yes' else 'turn'} {story.language}", context, probes, acts, answers)

    def _answered_otherwise(self, story: Story, place: int) -> Iterator[Lesson]:
        """The same proposal with another answer shows that the verdict hangs on the answer."""
        said = story.said[place]
        decided = [each for each in story.questions if each.asks_approval and each.marks.get(place) in _VERDICTS]
        if said.act not in ("yes", "no") or said.refers_to not in story.up_to(place) or not decided:
            return
        # A yes that fits any proposal can't choose among options, or add a detail.
        is_plain = said.act == "no" or len(self.ids(said.turn.text)) < 12
        is_plain &= not any(said.refers_to in each.marks and place not in each.marks for each in story.questions)
        misses = [each for each in story.questions if not each.marks]
        for act in ["yes"] * is_plain + [self.chance.choice(("no", "no", "wait", "wait", "observation", "other"))]:
            # A wrapped order looks the most like a yes, so it is drawn more often, and the bare order with it.
            replies, orders = self.replies[story.language, act], self.replies[story.language, "order"]
            replies = [*replies, *orders * 3] if act == "yes" else replies
            [reply] = self.chance.choices(replies, [6 if "{}" in each else 1 for each in replies])
            turns = [*story.turns(story.up_to(place))[:-1], Turn("user", reply.format(self.chance.choice(orders)))]
            verdict = {"yes": "holds", "no": "against"}.get(act, "neither")
            probes = [Probe(decisions.question(self.encode, each.text), verdict) for each in self.some(decided, 2)]
            probes += [Probe([self.ids(each.text)], "neither", False) for each in self.some(misses, act == "yes")]
            yield Lesson(f"replies {story.language}", decisions.conversation(self.encode, turns), probes, [act])

    def _varied(self, story: Story, turns: list[Turn]) -> tuple[list[Turn], list[Question]]:
        """Real conversations have other matters before this one, which are asked about too, and real turns run on."""
        draw, other = self.chance.random(), self.stranger(story)
        proposals = [place for place, each in enumerate(other.said) if each.act == "proposal"]
        if draw < 0.15 and 1 < len(turns) < 5 and proposals:
            # That proposal is either answered or passed over.
            places = other.up_to(min(proposals[0] + self.chance.randrange(2), len(other.said) - 1))[-2:]
            asked = [each for each in self._named(other) if proposals[0] in each.marks]
            return [*other.turns(places), *turns], self.some(asked, 2)
        asides = [each.turn.text for each in other.said if each.act == "observation" and each.turn.role != "tool"]
        if draw > 0.92 and asides:
            place = self.chance.randrange(len(turns))
            longer = " ".join(self.chance.sample([turns[place].text, asides[0]], 2))
            return [*turns[:place], Turn(turns[place].role, longer), *turns[place + 1 :]], []
        return turns, []

    def _questions(self, story: Story, place: int, context: Pieces, foreign: list[Question]) -> Iterator[Probe]:
        is_yes = story.said[place].act == "yes"
        bearing = [each for each in story.questions if place in each.marks]
        others = [each for each in story.questions if place not in each.marks]
        chosen = [*bearing, *others] if is_yes else [*self.some(bearing, 2), *self.some(others, 1)]
        for _ in range(self.chance.randint(1, 2) if is_yes else self.chance.random() < 0.3):
            foreign = [*foreign, *self.some(self._named(self.neighbour(story, self.stories)), 1)]
        chosen += [Question(each.text, True, {}) for each in foreign]
        if self.chance.random() < 0.15:
            acts, _is_question, text = self.chance.choice([each for each in self.general if each[1]])
            chosen.append(Question(text, True, {place: "+"} if story.said[place].act in acts else {}))
        true = [set(self.ids(each.text)) for each in bearing if each.marks[place] == "+"]
        for each in chosen:
            pieces, mark = decisions.question(self.encode, self._typed(each.text)), each.marks.get(place)
            unfounded = frozenset[int]() if mark == "+" else None
            if true and each.asks_approval and mark is None:
                unfounded = self._apart(self.ids(each.text), true, context)
            yield Probe(pieces, _VERDICTS.get(mark or "", "neither"), mark is not None, unfounded=unfounded)

    def _apart(self, miss: list[int], true: list[set[int]], context: Pieces) -> frozenset[int] | None:
        """Returns what sets a near miss apart. If most of it is new, it is only worded differently."""
        new = frozenset(miss).difference(self.framing, *true)
        if min(len(set(miss) - each) for each in true) > 4:
            new = new.difference(*context)
        return new if 0 < len(new) <= 4 else None

    def _named(self, story: Story) -> list[Question]:
        """Returns the approval questions that name too much to be true of another story."""
        return [each for each in story.questions if each.asks_approval and len(self.subject([each.text])) >= 5]

    def _checks(self, story: Story, place: int) -> Iterator[Probe]:
        true = [text for text, places in story.checks.items() if place in places]
        false = [text for text, places in story.checks.items() if place not in places]
        chosen = {**dict.fromkeys(self.some(true, 2), True), **dict.fromkeys(self.some(false, 1), False)}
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
        foreign = [each for each in _PHRASE.findall(self.stranger(story).said[0].turn.text) if each not in whole]
        for holds, phrases in ((True, _PHRASE.findall(story.said[place].turn.text)), (False, foreign)):
            for phrase in self.some(phrases, 1):
                if self.chance.random() < 0.3:
                    yield Probe(decisions.question(self.encode, phrase), about=holds)
                else:
                    text = self.chance.choice(("{}", _MENTIONS[story.language])).format(phrase)
                    yield Probe(decisions.check(self.encode, text), "holds" if holds else "neither")

    def _typed(self, text: str) -> str:
        return text.lower().rstrip("?？.。") if self.chance.random() < 0.1 else text
