import json

import numpy as np
import pytest

from memory.search.ranking import ranker
from memory.search.services import search
from tests.memory.search.rows import embed, note, texts


@pytest.mark.parametrize("stage", ["keywords", "vectors", "words"])
def test_the_points_of_the_features_add_up_to_the_score(stage):
    chance = np.random.default_rng(0)
    network = ranker.read_weights()[stage]
    features = {name: chance.random(20, np.float32) for name in (*network.names, "age.faded")}
    wider = network.plus({"age.faded": -1}, kept=0.5)
    assert wider.score(features) == pytest.approx(0.5 * network.score(features) - features["age.faded"], abs=1e-4)
    sums = [sum(wider.points(features, place).values()) for place in range(20)]
    assert sums == pytest.approx(wider.score(features), abs=1e-3)


def test_a_file_with_one_weight_for_each_feature_replaces_the_stages_that_it_names(owner, settings, tmp_path):
    note(owner, "The kiln.")
    note(owner, "The kiln is booked for the glaze firing on Friday.")
    embed()
    for weight, first in ((1, "The kiln."), (-1, "The kiln is booked for the glaze firing on Friday.")):
        settings.DAYBOOK_SEARCH_WEIGHTS = str(path := tmp_path / f"{weight}.json")
        path.write_text(json.dumps({"words": {"keywords.score": weight}}))
        assert texts(owner, "kiln")[0] == first
    assert set(search(owner, query="kiln", explain=True)[0].explanation.points) == {"keywords"}
