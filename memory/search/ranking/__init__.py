"""Ranking does no I/O, so the same code serves requests and fits the weights. `ranker.rank` runs the stages.

A new ranking feature is one more entry, named "group.feature", in what `features.describe` returns. It counts once
`weights.json` gives it a weight, which `benchmarks/search/fit_ranker.py` does. A fact that it
needs is either stored with the passage (`memory.index.entries`) or read live (`memory.search.ranking_inputs`). A new
group also needs a label in `REASONS` of `memory.admin.search`.
"""
