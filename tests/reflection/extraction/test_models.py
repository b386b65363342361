import json
import random

import numpy as np
import pytest
from safetensors.numpy import save_file

from reflection.extraction import classifier
from reflection.extraction.features import features_of
from reflection.reader import loading
from reflection.reader.inputs import locate
from reflection.training import examples, lessons, train_wording
from tests.reflection.extraction.helpers import texts


@pytest.mark.parametrize("holds_another_model", [False, True])
def test_extraction_goes_on_when_the_reader_cannot_be_had(settings, tmp_path, caplog, holds_another_model):
    settings.DAYBOOK_CACHE_DIR, settings.DAYBOOK_EXTRACTION_ENCODER = tmp_path, str(tmp_path)
    if holds_another_model:
        save_file({"embeddings.word_embeddings.weight": np.zeros((5, 384), np.float32)}, tmp_path / "model.safetensors")
        (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu"}))
        (tmp_path / "tokenizer.json").write_text("{}")
    loading.prepare()
    assert "Learning and evidence run without the model" in caplog.text
    assert ("made for another model" in caplog.text) == holds_another_model
    assert loading.get() is None
    assert texts("I prefer trains.") == ["I prefer trains."]


def test_the_shipped_models_fit_the_training_data():
    """Fails when features, inputs or labels change and the models aren't trained again."""
    known = list(train_wording.read_examples())[::40]
    assert np.mean([classifier.classify(each.text).label == each.label for each in known]) > 0.9
    reader, pairs = loading.get(), [each for each in examples.read_pairs() if each.topic != examples.PURPOSE][::150]
    judged = [vars(reader.judge(each.earlier, each.later)) for each in pairs]
    assert np.mean([chances[each.bearing] > 0.5 for each, chances in zip(pairs, judged, strict=True)]) > 0.9
    marked = list(examples.read_marked())[::50]
    assert np.mean([reader.read(each.text, each.before).sort == each.sort for each in marked]) > 0.9


def test_a_lead_in_that_is_added_for_training_stays_outside_the_statement():
    plain = [examples.Plain("en", "fact", "My bike is red.")] * 50
    shown = lessons.of_plain(plain, list(examples.read_marked()), random.Random(0))
    shown = [each for each in shown if isinstance(each.source, str)]
    assert len({each.source for each in shown}) > 1
    assert {each.source[each.spans[0].start : each.spans[0].end].lower() for each in shown} == {"my bike is red"}


def test_tokens_are_found_in_a_text_that_the_tokenizer_normalised():
    text = "Ｉ live  in 京都，ｶﾞ𓀀 ok"
    tokens = ["▁I", "▁live", "▁in", "▁", "京都", ",", "ガ", "[UNK]", "▁ok"]
    assert [text[start:end] for start, end in locate(tokens, text)] == [
        "Ｉ",
        "live",
        "in",
        "",
        "京都",
        "，",
        "ｶﾞ",
        "",
        "ok",
    ]


def test_a_fitted_classifier_survives_saving(tmp_path):
    known = [examples.Plain("en", label, f"{label} {word}") for word in "茶xね" for label in classifier.LABELS]
    classifier.save(train_wording.fit(known), tmp_path / "model.npz")
    assert classifier.load(tmp_path / "model.npz").judge(features_of("milestone")).label == "milestone"
