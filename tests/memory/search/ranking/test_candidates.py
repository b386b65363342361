import numpy as np

from memory.search.ranking import candidates, corpus, segment


def test_the_sign_filter_keeps_the_nearest_vectors_across_segments():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(3000, 100)).astype(np.float32)
    wanted = chance.normal(size=100).astype(np.float32)
    near = [7, 1500, 2999]
    vectors[near] += wanted
    entries = [segment.Entry(row, row, 0, 0, 0, 1, 0, 0, b"", vector) for row, vector in enumerate(vectors)]
    grown = corpus.empty().changed(added=[segment.build(entries[:2900])]).changed(added=[segment.build(entries[2900:])])
    assert len(grown.segments) == 2
    assert sorted(candidates._nearest(grown, wanted, np.arange(3000), 3)) == near
