"""Fits the classifiers that choose an episode's sentences, and writes them to reflection/episodes/data/.

python -m reflection.training.train_episodes

The figures printed are for one line in sixteen of episodes/, which a first fit leaves out.
"""

import re
from collections.abc import Iterator

import numpy as np

from memory.language.sentences import split_sentences
from reflection.episodes import roles
from reflection.extraction import classifier
from reflection.extraction.features import features_of
from reflection.extraction.screening import is_question
from reflection.training import examples
from reflection.training.examples import Plain
from reflection.training.lessons import is_held_out
from reflection.training.train_wording import fit

# The labels of the other folders, as the parts that their sentences play.
_PARTS = {
    "user": {"chat": "chat", "general": "chat", "advice": "asks"}
    | dict.fromkeys(["decision", "lesson", "milestone", "risk", "event"], "reports"),
    "assistant": {"chat": "filler", "general": "filler"},
}
# Only a sample is taken of all but their small talk, since most talk is idle.
_ONE_IN = 3


def borrowed(role: str) -> Iterator[Plain]:
    plain = (each for place, each in enumerate(examples.read_plain()) if each.label == "chat" or place % _ONE_IN == 0)
    others = [*plain, *examples.read_asks()]
    yield from (
        Plain(each.language, _PARTS[role][each.label], each.text) for each in others if each.label in _PARTS[role]
    )
    yield from _from_exchanges(role)
    if role == "assistant":
        yield from examples.read_replies()
        return
    for each in examples.read_marked():
        if any(span.kind == "forget" for span in each.spans):
            yield Plain(each.language, "forget", each.text)


def _from_exchanges(role: str) -> Iterator[Plain]:
    """The exchanges in answers/ are all worth telling."""
    for language, line in dict.fromkeys((each.language, line) for each in examples.read_asked() for line in each.said):
        asked, has_reply, answered = re.sub("^A: ", " Assistant: ", line).rpartition(" Assistant: ")
        for sentence in (
            split_sentences(asked.removeprefix("User: ") if role == "user" else answered) if has_reply else ()
        ):
            part = "outcome" if role == "assistant" else "asks" if is_question(sentence.text) else "reports"
            yield Plain(language, part, sentence.text)


def main() -> None:
    roles.DATA.mkdir(exist_ok=True)
    for role, labels in roles.LABELS.items():
        own, others = [each for each in examples.read_parts() if each.label in labels], list(borrowed(role))
        trial = fit([each for each in own if not is_held_out(each.text)] * 2 + others, labels)
        tried = [(each.label, trial.judge(features_of(each.text)).label) for each in own if is_held_out(each.text)]
        right = np.mean([label == guess for label, guess in tried])
        kept = np.mean([(label == labels[-1]) == (guess == labels[-1]) for label, guess in tried])
        print(f"{role}: of {len(tried)}, {right:.1%} get the right label, and {kept:.1%} are rightly told or left out")
        classifier.save(fit(own * 2 + others, labels), roles.model_of(role))


if __name__ == "__main__":
    main()
