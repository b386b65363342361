"""Prints the weights for contexts/evidence/confirming.py, fitted on the development stories.

python -m benchmarks.context.fit_confirmation
"""

import argparse
import os
from collections.abc import Iterator

import django
import numpy as np

from benchmarks.context import approvals

# Of the questions that must get no confirmation. The aim is 3%, and unseen stories do a little worse.
FALSE_SHARE = 0.02


def cases(story: approvals.Story) -> Iterator[tuple[str, bool, list[tuple[float, ...]]]]:
    """Gives each question, whether it is true, and the features of each turn that could be taken for its yes."""
    from contexts.evidence.confirming import features
    from contexts.evidence.leads import Health
    from reflection.reader import loading
    from reflection.reader.decisions import Turn

    model, said = loading.get_decisions(), [each for each in story["messages"] if each["conversation"] == 1]
    turns = [Turn(each["role"], each["content"]) for each in said]
    places = [place for place, each in enumerate(said) if each["id"] in story["confirmations"]]
    places = places or [place for place, each in enumerate(said) if place and each["role"] == "user"]
    for question in (story["question"], story["translated_question"], *story["near_misses"]):
        read = [turns[: place + 1] for place in places]
        rows = [features(model.read(each, question), each, question, Health()) for each in read]
        if rows:
            yield question, bool(story["confirmations"]) and question not in story["near_misses"], rows


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from contexts.evidence.confirming import calibrate
    from contexts.evidence.leads import Health
    from memory.ai.encoders.base import threads

    calibrate(Health())
    stories = [story for name in ("development", "plain") for story in approvals.read(approvals.FRESH.with_stem(name))]
    found = [case for each in threads.map(lambda story: list(cases(story)), stories) for case in each]
    rows = np.array([(*row, 1) for _question, _is_true, each in found for row in each])
    right = np.array([is_true for _question, is_true, each in found for _row in each])
    weights = np.zeros(rows.shape[1])
    for _ in range(25):  # Newton's method, for a logistic regression.
        chances = 1 / (1 + np.exp(-rows @ weights))
        weights += np.linalg.solve((rows.T * chances * (1 - chances)) @ rows, rows.T @ (right - chances))
    best = np.array([max(np.array(each) @ weights[:-1]) for _question, _is_true, each in found])
    is_true = np.array([case[1] for case in found])
    line = np.quantile(best[~is_true], 1 - FALSE_SHARE)
    print(f"_WEIGHTS, _BIAS = {tuple(weights[:-1].round(2).tolist())}, {-line:.2f}")
    print(f"That confirms {np.mean(best[is_true] > line):.0%} of the real approvals.")


if __name__ == "__main__":
    main()
