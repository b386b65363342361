"""Prints the weights for contexts/evidence/weighing.py. They are fitted on the development stories, a file to a space.

python -m benchmarks.context.fit_evidence
"""

import argparse
import os
from collections.abc import Sequence

import django
import numpy as np

from benchmarks.context import approvals
from benchmarks.context.approvals import Case
from benchmarks.harness import serve, wait_until_settled

FILES = ("plain", "development", "development-2")
# How often a question may be falsely confirmed, and an approval get a reversal that isn't its own.
FALSE_SHARE, STRAY_SHARE = 0.02, 0.06
_PULL_TO_ZERO = 0.03


def fit(name: str, cases: Sequence[Case], *, wrong_share: float, of_all: bool) -> None:
    """The bias lets `wrong_share` of the cases have a wrong turn: of all, or of those that have no right one."""
    names = list(next(row for case in cases for _is_right, row in case.rows))
    rows = np.array([[*map(row.get, names), 1] for case in cases for _is_right, row in case.rows], float)
    right = np.array([is_right for case in cases for is_right, _row in case.rows])
    weights, pull = np.zeros(len(names) + 1), np.eye(len(names) + 1) * _PULL_TO_ZERO
    for _ in range(25):  # Newton's method, for a logistic regression.
        chances = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (right - chances) - pull @ weights
        weights += np.linalg.solve((rows.T * chances * (1 - chances)) @ rows + pull, slope)
    fitted = dict(zip(names, weights.round(2).tolist(), strict=False))

    def best(case: Case, *, wanted: bool) -> float:
        found = (row for is_right, row in case.rows if is_right == wanted)
        return max((sum(fitted[name] * row[name] for name in names) for row in found), default=-99)

    counted = [case for case in cases if case.counts]
    wrong = [best(case, wanted=False) for case in counted if of_all or not case.has_answer]
    line = float(np.quantile(wrong, 1 - wrong_share))
    found = np.mean([best(case, wanted=True) > line for case in counted if case.has_answer])
    print(f"{name} = {fitted | {'bias': round(-line, 2)}}  # That finds {found:.0%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=1, help="ask about only one story in so many")
    every = parser.parse_args().every
    confirmations, reversals = list[Case](), list[Case]()
    with serve(env={"DAYBOOK_LLM_URL": ""}) as server:
        os.environ.update(server.env)
        django.setup()
        from benchmarks.context import evidence_cases
        from config.runtime.database import running_stores

        with running_stores():
            for name in FILES:
                client, stories = server.add_user(name), approvals.read(approvals.FRESH.with_stem(name))
                approvals.record(client, stories)
                wait_until_settled(client)
                stored = evidence_cases.stored_by(name)
                for story in stories[::every]:
                    confirmations += evidence_cases.confirmations(story, stored)
                    reversals += evidence_cases.reversals(story, stored)
    fit("CONFIRMING", confirmations, wrong_share=FALSE_SHARE, of_all=False)
    fit("REVERSING", reversals, wrong_share=STRAY_SHARE, of_all=True)


if __name__ == "__main__":
    main()
