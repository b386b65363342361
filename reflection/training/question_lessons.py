"""The lessons on names, fields and questions."""

import random
from collections.abc import Callable, Iterator, Sequence

from reflection.reader import inputs
from reflection.reader.inputs import Before
from reflection.training.examples import Asked, FieldCase, Marked, Plain, Tagged
from reflection.training.lessons import Lesson

Closeness = Callable[[str, str], float]

_MOST_HELPING = 3
_ENDINGS = ".!?。！？ "


def of_tagged(tagged: Sequence[Tagged], chance: random.Random) -> Iterator[Lesson]:
    for each in tagged:
        text = each.text.rstrip(_ENDINGS) if chance.random() < 0.3 else each.text
        if chance.random() < 0.06 and len(text.lower()) == len(text):
            text = text.lower()
        before = Before(chance.choice(tagged).text, chance.random() < 0.5) if chance.random() < 0.1 else None
        source = inputs.sentence_input(text, before)
        yield Lesson(source, f"names {each.language}", names=each.names, values=each.values)


def of_fields(cases: Sequence[FieldCase], chance: random.Random) -> Iterator[Lesson]:
    """Most of what a field is looked for in has nothing to do with it."""
    for each in cases:
        examples = each.examples if chance.random() < 0.8 else ()
        source = inputs.field_input(each.text, each.name, each.description, examples)
        yield Lesson(source, "fields", "same" if each.values else "apart", values=each.values)
        if (other := chance.choice(cases)).name != each.name and other.values:
            source = inputs.field_input(other.text, each.name, each.description, examples)
            yield Lesson(source, "other fields", "apart", values=())


def of_asks(asks: Sequence[Plain], marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    for each in asks:
        if each.label != "lookup" or chance.random() < 0.5:
            text = each.text.lower().rstrip(_ENDINGS) if chance.random() < 0.2 else each.text
            yield Lesson(text, f"asks {each.language}", ask=each.label)
    plain = [each for each in marked if each.sort in ("general", "keep") and not set(each.text) & set("?？")]
    yield from (Lesson(each.text, "statements", ask="other") for each in plain if chance.random() < 0.03)


def of_one_life(asked: Sequence[Asked], count: int, chance: random.Random) -> Iterator[Lesson]:
    """Two lines of one user's that answer no question together leave each other true."""
    together = {frozenset((one, other)) for each in asked for one in each.helping for other in each.helping}
    for each in chance.choices(asked, k=count):
        earlier, later = chance.sample(each.said, 2)
        if frozenset((earlier, later)) not in together and ": " not in earlier + later:
            yield Lesson(inputs.pair_input(earlier, later), "one life", "apart")


def of_asked(asked: Sequence[Asked], closeness: Closeness, chance: random.Random) -> Iterator[Lesson]:
    """What doesn't help is taught by the lines that search would find first."""
    for each in asked:
        helping = chance.sample(each.helping, min(len(each.helping), _MOST_HELPING))
        others = [line for line in each.said if line not in each.helping]
        others.sort(key=lambda line: -closeness(each.question, line))
        near = [
            chance.choice(others[: 1 + (chance.random() < 0.6)]),
            chance.choice(others[: chance.choice((5, 5, 99))]),
        ]
        near = near[: 1 + (len(helping) != 1 or chance.random() < 0.3)]
        for line in (*helping, *near):
            said = line.removeprefix("A: ")
            by_assistant = said != line
            # A message often has another sentence beside the one that matters.
            if chance.random() < 0.1 and ": " not in f"{line}{(beside := chance.choice(others))}":
                said = " ".join(chance.sample([said, beside], 2))
            source = inputs.answer_input(each.question, said, by_assistant=by_assistant)
            verdict = "same" if line in helping else "apart"
            yield Lesson(source, f"answers {each.language} {verdict}", verdict)
