"""Reads the files in decisions/, acts/ and replies/, whose formats README.md gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from reflection.reader.decisions import ACTS, Turn
from reflection.training.examples import read_lines

_ROLES = {"U": "user", "A": "assistant", "T": "tool", "N": None}


@dataclass(frozen=True)
class Said:
    turn: Turn
    conversation: int
    act: str
    refers_to: int | None  # The place of the turn that it answers or takes back.
    is_bare: bool  # It takes back whatever came just before.


@dataclass(frozen=True)
class Question:
    text: str
    asks_approval: bool
    marks: dict[int, str]  # By the place of each turn that bears on it: "+", "-" or "".


@dataclass(eq=False)
class Story:
    language: str
    title: str
    said: list[Said] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    checks: dict[str, set[int]] = field(default_factory=dict)

    def up_to(self, place: int, *, across: bool = False) -> list[int]:
        """Returns the places of a turn and those before it: in its conversation or, with `across`, in any."""
        own = self.said[place].conversation
        return [each for each in range(place + 1) if across or self.said[each].conversation == own]

    def whole(self, place: int) -> list[int]:
        """Returns the places of all the turns in a turn's conversation."""
        return [each for each, said in enumerate(self.said) if said.conversation == self.said[place].conversation]

    def turns(self, places: list[int]) -> list[Turn]:
        return [self.said[place].turn for place in places]


def read_stories() -> list[Story]:
    stories: list[Story] = []
    conversation = 0
    for language, label, rest in read_lines("decisions", " | "):
        if label.startswith("@"):
            stories.append(Story(language, label[1:].strip()))
        elif label == "--":
            conversation += 1
        elif label.startswith("!"):
            stories[-1].checks[label[1:].strip(" |")] = set(_marks(rest))
        elif label.startswith("?"):
            text, _, marks = rest.rpartition("|")
            stories[-1].questions.append(Question(text.strip(), label == "? approval", _marks(marks)))
        else:
            _number, speaker, act, *target = label.split()
            turn, refers_to = Turn(_ROLES[speaker], rest), int(target[0]) - 1 if target else None
            stories[-1].said.append(Said(turn, conversation, act.replace("undo", "back"), refers_to, act == "undo"))
    return stories


def read_general() -> Iterator[tuple[set[str], bool, str]]:
    """Gives the acts that a statement is true of, whether it is put as a question, and its words."""
    for _language, label, text in read_lines("acts", " | "):
        acts = set(label.removeprefix("? ").split())
        if not acts <= set(ACTS):
            raise ValueError(f"Unknown act: {label}")
        yield acts, label.startswith("?"), text


def read_replies() -> dict[tuple[str, str], list[str]]:
    """Gives the replies by language and act."""
    replies: dict[tuple[str, str], list[str]] = {}
    for language, act, text in read_lines("replies", " | "):
        replies.setdefault((language, act), []).append(text)
    return replies


def _marks(listed: str) -> dict[int, str]:
    return {int(each.rstrip("+-")) - 1: each.lstrip("0123456789") for each in listed.split()}
