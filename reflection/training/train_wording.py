"""Fits the wording classifiers to the files in this folder, and writes them to reflection/extraction/data/.

python -m reflection.training.train_wording

The figures printed are for one example in sixteen, which a first fit leaves out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from reflection.extraction import classifier
from reflection.extraction.features import features_of
from reflection.reader.labels import ASKS, SORTS
from reflection.training import examples
from reflection.training.examples import Plain
from reflection.training.lessons import is_held_out

_TASTES = {"music", "film", "books", "style"}
_TASKS = {"errand", "meeting", "trip", "paperwork"}


def read_examples() -> Iterator[Plain]:
    yield from examples.read_plain()
    for each in examples.read_marked():
        kind = next((span.kind for span in each.spans if span.kind), each.sort)
        # What leans on other words can't be kept without the reader, and mustn't be kept from it.
        yield Plain(each.language, "news" if kind == "forget" or each.sort == "leans" else kind, each.text)
    # A sample is enough to keep changes from being ruled out. More would blur the kinds.
    for pair in list(examples.read_pairs())[::4]:
        if pair.bearing == "ends" and pair.topic not in _TASKS:
            yield Plain(pair.language, "preference" if pair.topic in _TASTES else "fact", pair.later)
        elif pair.bearing not in ("same", "apart"):
            yield Plain(pair.language, "news", pair.later)


def fit(known: Sequence[Plain], labels: tuple[str, ...] = classifier.LABELS) -> classifier.Model:
    features = [features_of(each.text) for each in known]
    counts = Counter(name for each in features for name in each)
    vectorizer = DictVectorizer(dtype=np.float32).fit([{name: 1 for name, count in counts.items() if count > 2}])
    right = [labels.index(each.label) for each in known]
    regression = LogisticRegression(C=20, max_iter=300).fit(vectorizer.transform(features), right)
    rows = {name: row for row, name in enumerate(vectorizer.feature_names_)}
    weights, bias = regression.coef_.T.astype(np.float32), regression.intercept_.astype(np.float32)
    return classifier.Model(rows, weights, bias, labels)


def main() -> None:
    known = list(read_examples())
    trial = fit([each for each in known if not is_held_out(each.text)])
    verdicts = [(each.label in SORTS, trial.judge(features_of(each.text))) for each in known if is_held_out(each.text)]
    for title, wanted in (("Statements", False), ("The rest", True)):
        print(f"{title}: {np.mean([each.rules_out for is_junk, each in verdicts if is_junk == wanted]):.1%} ruled out")
    classifier.save(fit(known), classifier.MODEL)

    talk = [replace(each, label="other") for each in examples.read_plain() if each.label != "request"]
    asks = [*examples.read_asks(), *talk[::4]]
    trial = fit([each for each in asks if not is_held_out(each.text)], ASKS)
    right = [trial.judge(features_of(each.text)).label == each.label for each in asks if is_held_out(each.text)]
    print(f"Asks: {np.mean(right):.1%} right")
    classifier.save(fit(asks, ASKS), classifier.ASKS_MODEL)


if __name__ == "__main__":
    main()
