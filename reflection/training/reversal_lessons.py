"""Turns the stories into lessons on whether later words undo a decision."""

from collections.abc import Iterator, Sequence

from reflection.reader import decisions
from reflection.reader.decisions import Turn
from reflection.training.examples import Pair
from reflection.training.lesson_parts import Lesson, Probe, Teacher
from reflection.training.stories import Story

_BY_DAY = 0.2
_LANGUAGES = ("en", "zh", "ja")


class ReversalTeacher(Teacher):
    def of_stories(self) -> Iterator[Lesson]:
        reversed_ones = [story for story in self.stories if any(said.act == "back" for said in story.said)]
        for story in self.stories:
            for place in range(len(story.said)):
                yield from self._undoings(story, place, reversed_ones)
            if self.chance.random() < _BY_DAY:
                yield from self._by_day(story)

    def of_pairs(self, pairs: Sequence[Pair], count: int) -> Iterator[Lesson]:
        """A fact is contradicted as a decision is."""
        for earlier in self.chance.choices([each.earlier for each in pairs if each.bearing == "ends"], k=count):
            probes = [
                self._later([Turn("user", each.later)], undoes=each.bearing in ("ends", "moved"))
                for each in self.some([each for each in pairs if each.earlier == earlier], 3)
            ]
            stated = Turn(self.chance.choice(("user", None)), earlier)
            yield Lesson("changes", decisions.decision(self.encode, [stated], 0, 0), probes)

    def _undoings(self, story: Story, place: int, reversed_ones: Sequence[Story]) -> Iterator[Lesson]:
        said = story.said[place]
        undoing = [each for each, one in enumerate(story.said) if one.act == "back" and one.refers_to == place]
        later = [each for each in range(place + 1, len(story.said)) if story.said[each].turn.role == "user"]
        if not undoing and not (said.act == "yes" and self.chance.random() < (0.5 if later else 0.08)):
            return
        proposal = place if said.refers_to is None else said.refers_to
        # The turn after the yes is read with it, unless that is the user's, which may itself be the reversal.
        last = place if place + 1 in later else place + 1
        around = sorted({proposal, *(each for each in story.whole(place) if each <= last)})
        probes = [self._unrelated(self.neighbour(story, reversed_ones), story.turns(around))]
        probes += self._answering_another(self.neighbour(story, self.stories))
        if said.act == "yes" and sum(each.act == "yes" for each in story.said) == 1:
            probes += self.some(list(self._outright(story, around)), 1 if undoing else 3)
        for each in sorted({*later, *undoing}):
            # The first turn of a conversation may be read after the end of the one before.
            opens, is_bare = len(story.up_to(each)) == 1, story.said[each].is_bare
            for across in (False, True) if opens and is_bare else (opens and self.chance.random() < 0.15,):
                undoes = each in undoing and not (is_bare and opens and not across)
                turns = story.turns(story.up_to(each, across=across))
                probes.append(self._later(turns, undoes=undoes, act=story.said[each].act))
        context = decisions.decision(self.encode, story.turns(around), around.index(proposal), around.index(place))
        yield Lesson(f"undoing {story.language}", context, probes)

    def _by_day(self, story: Story) -> Iterator[Lesson]:
        """Words that point only to a day undo what was set for that day, and nothing set for another or for none."""
        days, draw = self.replies[story.language, "day"], self.chance.choice
        yes = next((place for place, said in enumerate(story.said) if said.act == "yes"), 0)
        turns, proposal = story.turns(story.up_to(yes)), story.said[yes].refers_to
        if proposal is None or len(turns) <= yes or any(day in turn.text for day in days for turn in turns):
            return
        own, *others = self.some(range(len(days)), 3)
        dated = draw(self.replies[story.language, "dated"]).format(days[own])
        if (place := draw(("proposal", "proposal", "after", "after", "nowhere"))) == "proposal":
            turns[proposal] = Turn(turns[proposal].role, f"{dated} {turns[proposal].text}")
        elif place == "after":
            turns.append(Turn("assistant", dated))
        probes = []
        for day in (own, *others):
            language = draw((story.language, draw(_LANGUAGES), draw(_LANGUAGES)))
            text = draw(self.replies[language, "by_day"]).format(self.replies[language, "day"][day])
            probes.append(self._later([Turn("user", text)], undoes=day == own and place != "nowhere", act="back"))
        yield Lesson("days", decisions.decision(self.encode, turns, proposal, yes), probes)

    def _outright(self, story: Story, around: list[int]) -> Iterator[Probe]:
        """The stories' own reversals are mostly oblique. These are plain, and name this subject, another or none."""

        def worded(act: str, of: Story) -> list[Turn]:
            return [Turn("user", self.chance.choice(self.replies[of.language, act]).format(of.title))]

        other = self.stranger(story)
        is_own = self.chance.random() < 0.6
        before = story.turns(around) if is_own else [each.turn for each in other.said[:3]]
        yield self._later([*before, *worded("undo", story)], undoes=is_own)
        for act, of in (("back", story), self.chance.choice([("back", other), ("mention", story)])):
            yield self._later(worded(act, of), undoes=act == "back" and of is story)

    def _unrelated(self, other: Story, earlier: list[Turn]) -> Probe:
        place = self.chance.choice([place for place, said in enumerate(other.said) if said.act == "back"])
        turns, is_bare = other.turns(other.up_to(place)), other.said[place].is_bare
        if len(turns) == 1 and not is_bare and self.chance.random() < 0.15:
            turns = [*earlier, *turns]
        elif is_bare and self.chance.random() < 0.3:
            turns = turns[-1:]
        return self._later(turns, undoes=False, act="back")

    def _answering_another(self, other: Story) -> Iterator[Probe]:
        """Whatever is said to another story's proposal, however bluntly, leaves this decision standing."""
        answers = [place for place, said in enumerate(other.said) if said.act in ("yes", "no", "wait") and place]
        for place in self.some(answers, 1):
            *before, own = other.turns(other.up_to(place))
            if before and self.chance.random() < 0.5:
                act = self.chance.choice(("no", "no", "undo", "back"))
                own = Turn("user", self.chance.choice(self.replies[other.language, act]).format(other.title))
            yield self._later([*before[-self.chance.randint(1, 2) :], own], undoes=False)

    def _later(self, turns: Sequence[Turn], *, undoes: bool, act: str = "") -> Probe:
        pieces = decisions.conversation(self.encode, turns, short=True)
        return Probe(pieces, "against" if undoes else "neither", act=act)
