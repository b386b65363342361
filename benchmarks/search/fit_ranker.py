"""Fits the ranker's weights, and measures them on groups that they were not fitted on.

python -m benchmarks.search.fit_ranker FOLDER --write
"""

import argparse
import json
import shelve
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.optimize import minimize

from benchmarks.search import variants
from benchmarks.search.offline import Models, OfflineSpace
from benchmarks.search.sets import Group, read_groups, recall
from memory.ai.encoders import files
from memory.ai.encoders.base import Floats
from memory.ai.encoders.local import CrossEncoder, LocalEmbedder
from memory.search.ranking import ranker, reranking
from memory.search.ranking.features import Features

WEIGHTS = Path(__file__).resolve().parents[2] / "memory/search/ranking/weights.json"
PENALTY = 2e-3
# However it would pay on this data, a passage's own match always counts, and more of one never counts against it.
LOWEST = {"keywords.score": 0.4, "meaning.similarity": 0.4, "keywords": 0, "meaning": 0, "time": 0, "reranker": 0}
# Set, not fitted: the sets hold no codes, such as order numbers, from which to learn that a rare one outweighs meaning.
FIXED = {"keywords.named": 12.0}
# How much a question of each recast set counts, against one as it was written.
SHARES = {"assistant chats": 0.3, "lone statements": 0.3, "keyword queries": 0.5}
# Each stage is fitted on what the stage before it would pass on.
STAGES = {"keywords": ranker.POOL, "vectors": ranker.POOL, "words": ranker.SHORTLIST, "reranker": reranking.DEPTH}
SEED = {"keywords.score": 1.0, "context.coverage_window": 1.0, "speaker.other": -0.5, "time.said_near": 1.0}


@dataclass(frozen=True)
class Example:
    group: str
    features: Features
    credit: Floats  # By candidate: its share of the question's evidence, times how much the question counts.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the retrieval sets")
    parser.add_argument("--embedder", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--reranker", default="cross-encoder/ms-marco-MiniLM-L6-v2", help='"" leaves that stage out')
    parser.add_argument("--cache", type=Path, default=user_cache_path("daybook"))
    parser.add_argument("--write", action="store_true", help="replace the weights that Daybook ships")
    parser.add_argument("--folds", type=Path, help="write the weights fitted without each group into this folder")
    options = parser.parse_args()
    embedder = LocalEmbedder(options.embedder, files.fetch(options.embedder, options.cache))
    reranker = (
        CrossEncoder(options.reranker, files.fetch(options.reranker, options.cache)) if options.reranker else None
    )
    with shelve.open(options.cache / "fitting") as cache:
        models = Models(embedder, reranker, cache)
        spaces = [OfflineSpace(recast, models) for group in read_groups(options.folder) for recast in _recast(group)]
        stages = [stage for stage in STAGES if reranker or stage != "reranker"]
        weights, examples = _fit_stages(spaces, stages)
        folds = {
            name: {
                stage: fit([e for e in examples[stage] if e.group != name], list(weights[stage])) for stage in weights
            }
            for name in {space.group.name for space in spaces}
        }
        _validate(spaces, stages, folds)
    if options.write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
    for name, fold in folds.items() if options.folds else ():
        (options.folds / f"{name}.json").write_text(json.dumps(fold))


def fit(examples: Sequence[Example], names: Sequence[str]) -> dict[str, float]:
    """A softmax loss, in which each piece of evidence competes with the passages that aren't evidence."""
    fixed = {name: weight for name, weight in FIXED.items() if name in names}
    names = [name for name in names if name not in fixed]
    table = np.concatenate([np.stack([example.features[name] for name in names], axis=1) for example in examples])
    credit = np.concatenate([example.credit for example in examples])
    credit /= credit.sum()
    sizes = np.array([len(example.credit) for example in examples])
    starts, is_evidence = np.cumsum(sizes) - sizes, credit > 0
    penalties = PENALTY * (table.std(axis=0) + 0.1) ** 2

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = (table @ weights.astype(np.float32)).astype(float)
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores)
        rivals = np.repeat(np.add.reduceat(odds * ~is_evidence, starts), sizes)
        pull = credit / (odds + rivals)
        slopes = np.where(is_evidence, -pull * rivals, odds * np.repeat(np.add.reduceat(pull, starts), sizes))
        total = credit @ (np.log(odds + rivals) - scores) + penalties @ weights**2
        return total, slopes.astype(np.float32) @ table + 2 * penalties * weights

    bounds = [(LOWEST.get(name, LOWEST.get(name.partition(".")[0])), None) for name in names]
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5)
    return fixed | {name: round(float(weight), 3) for name, weight in zip(names, found.x, strict=True)}


def _recast(group: Group) -> list[Group]:
    if not group.has_speakers:
        return [group]
    recasts = variants.as_assistant_chat, variants.with_lone_statements, variants.with_keyword_queries
    return [group, *(recast(group) for recast in recasts)]


def _fit_stages(
    spaces: Sequence[OfflineSpace], stages: Sequence[str]
) -> tuple[dict[str, dict[str, float]], dict[str, list[Example]]]:
    weights: dict[str, dict[str, float]] = {}
    examples: dict[str, list[Example]] = {}
    for stage in stages:
        so_far = {**weights, stage: {ranker.SO_FAR: 1.0} if stage == "reranker" else weights.get("keywords", SEED)}
        examples[stage] = [e for space in spaces if _runs(space, stage) for e in _examples(space, stage, so_far)]
        weights[stage] = fit(examples[stage], list(examples[stage][0].features))
    return weights, examples


def _runs(space: OfflineSpace, stage: str) -> bool:
    """The reranker is slow, so it reads only the sets as they were written."""
    if stage == "reranker" and space.group.set in SHARES:
        return False
    return stage == "keywords" or space.is_embedded


def _examples(space: OfflineSpace, stage: str, weights: ranker.Weights) -> list[Example]:
    examples = []
    for question in space.group.questions:
        ranking = space.rank(question["question"], stage=stage, limit=STAGES[stage], weights=weights)
        is_evidence = np.isin(space.ids(ranking), question["gold"])
        # A query with no word of substance skips the stage that compares words.
        if ranking and (stage != "words" or "meaning.words" in ranking.features) and 0 < is_evidence.mean() < 1:
            features = ranking.features
            if stage == "reranker":
                features = {name: values for name, values in features.items() if name.startswith("reranker.")}
                features[ranker.SO_FAR] = ranking.scores
            share = SHARES.get(space.group.set, 1) / len(question["gold"])
            examples.append(Example(space.group.name, features, is_evidence * np.float32(share)))
    return examples


def _validate(
    spaces: Sequence[OfflineSpace], stages: Sequence[str], folds: dict[str, dict[str, dict[str, float]]]
) -> None:
    print("Each group is ranked with weights fitted on the others.")
    print(f"{'Set':18}{'Last stage':16}Recall@1     @5    @10    @20")
    results = defaultdict(list)
    for space in spaces:
        for stage in filter(lambda stage: _runs(space, stage), stages):
            for question in space.group.questions:
                found = space.ids(
                    space.rank(question["question"], stage=stage, limit=20, weights=folds[space.group.name])
                )
                results[space.group.set, stage].append(
                    [recall(question["gold"], found[:top]) for top in (1, 5, 10, 20)]
                )
    for (name, stage), recalls in results.items():
        print(
            f"{name:18}{stage:17}" + "".join(f"{statistics.mean(column):7.3f}" for column in zip(*recalls, strict=True))
        )


if __name__ == "__main__":
    main()
