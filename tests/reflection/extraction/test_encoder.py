import numpy as np
import pytest
from safetensors.numpy import save_file

from memory.ai.encoders.files import ModelFiles
from reflection.extraction import classifier, encoder, trimming
from reflection.extraction.features import features_of
from reflection.extraction.training import train
from tests.reflection.extraction.helpers import texts


def test_extraction_goes_on_when_the_model_cannot_be_had(settings, tmp_path, caplog):
    settings.DAYBOOK_CACHE_DIR = settings.DAYBOOK_EXTRACTION_ENCODER = str(tmp_path)
    encoder.prepare()
    assert "Extraction runs without the model" in caplog.text
    assert encoder.get() is None
    assert texts("I prefer trains.") == ["I prefer trains."]


def test_another_model_is_refused(tmp_path):
    save_file({"embeddings.word_embeddings.weight": np.zeros((5, 384), np.float32)}, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match="needs that one"):
        trimming.build(str(tmp_path), ModelFiles(tmp_path / "tokenizer.json", tmp_path / "model.onnx", None))


def test_the_shipped_weights_fit_the_training_sentences():
    """Fails when features, cues or the encoder change and the models aren't trained again."""
    examples = train.read_examples()
    assert len({each.text for each in examples}) == len(examples)
    assert {(each.language, each.label) for each in examples} == {
        (language, label) for language in train.LANGUAGES for label in classifier.LABELS
    }
    meaning, encode = classifier.load(classifier.MEANING_MODEL), encoder.get()
    right = [meaning.judge(features_of(each.text), encode(each.text)).label == each.label for each in examples[::30]]
    assert np.mean(right) > 0.97


def test_a_fitted_model_survives_saving(tmp_path):
    examples = [
        train.Example(language, label, f"{label} {word}")
        for language, word in zip(train.LANGUAGES, "茶xね", strict=True)
        for label in classifier.LABELS
    ]
    folds = train.PredefinedSplit([train.LANGUAGES.index(each.language) for each in examples])
    model, _ = train.fit(examples, np.zeros((len(examples), 0), np.float32), folds)
    classifier.save(model, tmp_path / "model.npz")
    assert classifier.load(tmp_path / "model.npz").judge(features_of("milestone")).label == "milestone"
