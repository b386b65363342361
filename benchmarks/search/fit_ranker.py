"""Fits the networks that rank passages and judge their relevance.

python -m benchmarks.search.fit_ranker benchmarks/data/ranking memory/search/ranking/weights.json
"""

import argparse
import json
import os
import shelve
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import django
import numpy as np
from django.conf import settings
from scipy.special import logit

from benchmarks.search import variants
from benchmarks.search.fitting import Example, fit, judging_slopes, ranking_slopes
from benchmarks.search.offline import Models, OfflineSpace
from benchmarks.search.sets import Record, read_groups
from memory.ai.encoders import files
from memory.ai.encoders.local import CrossEncoder, LocalEmbedder
from memory.search.ranking import ranker, relevance, reranking
from memory.search.ranking.network import Network

# Set, not fitted: the sets hold too few codes, such as order numbers, to teach that a rare one outweighs meaning.
FIXED = {"keywords.named": 12.0}
# This guards against an embedder that doesn't know a name. It is added after fitting, which would cancel it.
GUARD = {"keywords.unrivalled": 30.0}
# Each stage is fitted on what the stage before it would pass on.
STAGES = {"keywords": 100, "vectors": 100, "words": ranker.SHORTLIST}
SEED = {"keywords.score": 1.0, "context.coverage_window": 1.0, "speaker.other": -0.5, "time.said_near": 1.0}
# Relevance is set so that this share of the questions about things never mentioned get nothing,
EMPTY = {"keywords": 0.8, "vectors": 0.885, "words": 0.885}
# and so that a passage counts as relevant if it has this chance of being evidence.
LEAST_CHANCE = 0.02
# From so low a bar relevance has to rise slowly, or every passage with any chance would be near 1.
SLOPE = 0.5
# Most questions share words with their answers. If those counted in full, a question in other words would get nothing.
HARD, EASY_SHARE = ("paraphrase", "request", "keywords"), 0.2
# Ranking is also fitted with a weaker embedder, or it would trust any embedder as much as the configured one.
WEAKER, WEAKER_SHARE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 0.5
# The reranker is slow, so it reads only this many questions of each group.
REREAD = 25


@dataclass(frozen=True)
class Asked:
    space: OfflineSpace
    question: Record
    ranking: ranker.Ranking

    @property
    def example(self) -> Example:
        right = np.isin(self.space.ids(self.ranking), self.question["gold"])
        return Example(self.ranking.features, right, self.space.group.weight)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the retrieval sets")
    parser.add_argument("target", type=Path, help="the file of weights to write")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    cache, embedder, reranker = settings.DAYBOOK_CACHE_DIR, settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_RERANKER
    prefixes = settings.DAYBOOK_EMBEDDER_QUERY_PREFIX, settings.DAYBOOK_EMBEDDER_PASSAGE_PREFIX
    local = LocalEmbedder(embedder, files.fetch(embedder, cache), query_prefix=prefixes[0], passage_prefix=prefixes[1])
    with shelve.open(cache / "fitting") as remembered:
        models = Models(local, CrossEncoder(reranker, files.fetch(reranker, cache)) if reranker else None, remembered)
        groups = read_groups(options.folder)
        spaces = [OfflineSpace(group, models) for group in variants.with_recasts(groups)]
        other = Models(LocalEmbedder(WEAKER, files.fetch(WEAKER, cache)), None, remembered)
        weaker = [OfflineSpace(replace(group, weight=WEAKER_SHARE), other) for group in groups]
        stages = [stage for stage in STAGES if stage != "words" or local.calibration.has_words]
        weights = fit_stages(spaces, weaker, stages)
        if reranker:
            weights["reranker"] = fit_reranker(spaces, weights)
    write(weights, options.target)


def fit_stages(
    spaces: Sequence[OfflineSpace], weaker: Sequence[OfflineSpace], stages: Sequence[str]
) -> dict[str, Network]:
    weights: dict[str, Network] = {}
    for stage in stages:
        before = [Network.of(SEED), *(weights[name] for name in STAGES if name in weights)][-1]
        if stage == "vectors":
            before = before.plus({"meaning.similarity": 6})
        unfitted = dict.fromkeys((stage, f"{stage}.answered", f"{stage}.answers"), before)
        unfitted[f"{stage}.answered"] = unfitted[f"{stage}.answers"] = Network.of({"form.alone": 0})
        asked, by_weaker = (
            [each for space in some for each in _ask(space, space.group.questions, stage, weights | unfitted)]
            for some in (spaces, weaker if stage != "keywords" else [])
        )
        examples = [_without_guard(each.example) for each in asked + by_weaker]
        examples = [example for example in examples if example.right.any() and not example.right.all()]
        weights[stage] = fit(examples, ranking_slopes, hidden=16, penalty=3e-3, fixed=FIXED).plus(GUARD)
        weights[f"{stage}.answered"], weights[f"{stage}.answers"] = _fit_relevance(asked, weights[stage], EMPTY[stage])
    return weights


def fit_reranker(spaces: Sequence[OfflineSpace], weights: dict[str, Network]) -> Network:
    so_far = weights | {"reranker": Network.of({ranker.SO_FAR: 1})}
    examples = []
    for space in spaces:
        questions = space.group.answerable if space.group.weight == 1 else []
        for each in _ask(space, questions[:: len(questions) // REREAD + 1], "reranker", so_far):
            features = {name: values for name, values in each.ranking.features.items() if name.startswith("reranker.")}
            if features and each.example.right.any():
                examples.append(replace(each.example, features=features | {ranker.SO_FAR: each.ranking.scores}))
    return fit(examples, ranking_slopes, hidden=0, penalty=2e-3)


def write(weights: dict[str, Network], target: Path) -> None:
    """Writes JSON with a line for each feature."""
    stages = [
        f'  "{stage}": {{\n' + ",\n".join(f'    "{name}": {json.dumps(row)}' for name, row in network.rows().items())
        for stage, network in weights.items()
    ]
    target.write_text("{\n" + "\n  },\n".join(stages) + "\n  }\n}\n", "utf-8")


def _ask(space: OfflineSpace, questions: Sequence[Record], stage: str, weights: ranker.Weights) -> Iterator[Asked]:
    for question in questions:
        ranking = space.rank(
            question["question"], stage=stage, limit=STAGES.get(stage, reranking.DEPTH), weights=weights
        )
        # A query skips a stage that it gives nothing to compare.
        if ranking and stage in (ranking.stage, "reranker"):
            yield Asked(space, question, ranking)


def _without_guard(example: Example) -> Example:
    return replace(example, features={name: values for name, values in example.features.items() if name not in GUARD})


def _fit_relevance(asked: Sequence[Asked], network: Network, empty: float) -> tuple[Network, Network]:
    queries, hits, never_mentioned = [], [], []
    for each in asked:
        example = each.example
        scores = network.score(example.features)
        best = np.argsort(-scores)[: relevance.RIVALS]
        features, right = {name: values[best] for name, values in example.features.items()}, example.right[best]
        facts = relevance.of_query(features, scores[best], each.ranking.matches, each.space.corpus.count)
        if right.any():
            hits.append(Example(relevance.of_hits(features, scores[best]), right, example.weight))
        is_easy = each.question["gold"] and each.question.get("category") not in HARD
        # A near miss, and an answer that was ranked far down, would teach neither a yes nor a no.
        if right[:10].any() or not (each.question["gold"] or each.question.get("category") == "near"):
            queries.append(Example(facts, right.any(keepdims=True), example.weight * (EASY_SHARE if is_easy else 1)))
            never_mentioned += [facts] * (each.question.get("category") == "absent" and example.weight == 1)
    answered = fit(queries, judging_slopes, hidden=8, penalty=1e-3)
    answers = fit(hits, judging_slopes, hidden=8, penalty=3e-3)
    bar = np.quantile([answered.score(facts) for facts in never_mentioned], empty) if never_mentioned else 0
    return _with_bar(answered, float(bar)), _with_bar(answers.plus({}, kept=SLOPE), SLOPE * logit(LEAST_CHANCE))


def _with_bar(network: Network, bar: float) -> Network:
    """Shifts a judge's scores so that a passage is relevant from `bar` up."""
    bias = network.bias.copy()
    bias[0] += (logit(relevance.RELEVANT) - bar) / network.output[0]
    return replace(network, bias=bias)


if __name__ == "__main__":
    main()
