"""Fits the classifier's two models to the sentences in this folder, and writes them to ../data/.

    python -m reflection.extraction.training.train

Each file holds one language, a label and a sentence to a line. A language model wrote and labelled the sentences; the
people and events in them are made up, also where a real firm is named. The figures printed are cross-validated.
"""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import django
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from memory.ai.encoders.base import Floats, unit
from reflection.extraction import classifier, encoder
from reflection.extraction.builtin import WORTH_KEEPING, WORTH_KEEPING_IN_DOUBT
from reflection.extraction.features import features_of

LANGUAGES = ("en", "zh", "ja")
FOLDS = 5


@dataclass(frozen=True)
class Example:
    language: str
    label: str
    text: str


def read_examples() -> list[Example]:
    return [
        Example(language, *line.split("\t"))
        for language in LANGUAGES
        for line in Path(__file__).with_name(f"{language}.tsv").read_text("utf-8").splitlines()
    ]


def make_folds(examples: list[Example], vectors: Floats) -> PredefinedSplit:
    """Many sentences have a counterpart in another language. Each goes with the closest English one of its label."""
    labels = np.array([example.label for example in examples])
    languages = np.array([example.language for example in examples])
    centred = vectors.copy()
    for language in LANGUAGES:
        centred[languages == language] -= vectors[languages == language].mean(axis=0)
    centred, english = unit(centred), languages == "en"
    closeness = centred @ centred[english].T + 2 * (labels[:, None] == labels[english])
    return PredefinedSplit(closeness.argmax(axis=1) % FOLDS)


def fit(examples: list[Example], vectors: Floats, folds: PredefinedSplit) -> tuple[classifier.Model, Floats]:
    """Returns the model and each example's cross-validated chances. `vectors` may have no columns."""
    features = [features_of(example.text) for example in examples]
    counts = Counter(name for each in features for name in each)
    vectorizer = DictVectorizer(dtype=np.float32).fit([{name: 1 for name, count in counts.items() if count > 1}])
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0) * vectors.shape[1] ** 0.5
    inputs = sparse.hstack([vectorizer.transform(features), sparse.csr_matrix((vectors - centre) / spread)], "csr")
    labels = np.array([classifier.LABELS.index(example.label) for example in examples])

    regression = LogisticRegression(C=20, max_iter=300)
    unseen = cross_val_predict(regression, inputs, labels, cv=folds, method="decision_function")
    sharpness = _calibrate(unseen, labels)
    regression.fit(inputs, labels)

    names = vectorizer.feature_names_
    weights = (regression.coef_.T * sharpness).astype(np.float32)
    vector_weights = weights[len(names) :] / spread[:, None]
    bias = (regression.intercept_ * sharpness - centre @ vector_weights).astype(np.float32)
    model = classifier.Model({name: row for row, name in enumerate(names)}, weights[: len(names)], vector_weights, bias)
    return model, softmax(unseen * sharpness, axis=1)


def _calibrate(scores: Floats, labels: NDArray[np.int64]) -> float:
    """Finds the factor on the scores that makes the right labels likeliest."""
    rows = np.arange(len(labels))
    factors: list[float] = np.linspace(0.5, 2, 31).tolist()
    return max(factors, key=lambda factor: log_softmax(scores * factor, axis=1)[rows, labels].sum())


def report(title: str, examples: list[Example], chances: Floats, threshold: float) -> None:
    verdicts = [classifier.Verdict(dict(zip(classifier.LABELS, row, strict=True))) for row in chances.tolist()]
    for language in LANGUAGES:
        found, junk = [], []
        for example, verdict in zip(examples, verdicts, strict=True):
            if example.language == language and example.label in classifier.KINDS:
                found.append(verdict.worth >= threshold and verdict.kind == example.label)
            elif example.language == language:
                junk.append(verdict.worth >= threshold)
        print(f"{title}, {language}: {np.mean(found):.1%} found with their kind, {np.mean(junk):.1%} of junk kept")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    encoder.prepare(print)
    if (encode := encoder.get()) is None:
        raise SystemExit("Training needs the sentence encoder. See DAYBOOK_EXTRACTION_ENCODER.")
    examples = read_examples()
    vectors = np.array([encode(example.text) for example in examples])
    folds = make_folds(examples, vectors)
    for path, columns, threshold in (
        (classifier.WORDING_MODEL, vectors[:, :0], WORTH_KEEPING_IN_DOUBT),
        (classifier.MEANING_MODEL, vectors, WORTH_KEEPING),
    ):
        model, chances = fit(examples, columns, folds)
        classifier.save(model, path)
        report(path.stem, examples, chances, threshold)


if __name__ == "__main__":
    main()
