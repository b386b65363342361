from dataclasses import replace

import numpy as np
import pytest

from memory.ai import embedder
from memory.ai.encoders.base import Embedding, unit
from memory.ai.encoders.calibration import calibrate
from memory.ai.encoders.local import LocalEmbedder

TEXTS = ["Where do I keep my bicycle?", "The bike lives in the cellar.", "The soup needs more salt."]


def through(change):
    """Gives the default model, with its results changed as another model's would differ."""

    def embed(texts):
        return [change(text, each) for text, each in zip(texts, embedder.get().embed_passages(texts), strict=True)]

    return embed


def closeness(embed):
    asked, *said = (each.vector for each in embed(TEXTS))
    return calibrate(embed, embed).closeness(said @ asked)


def test_a_model_whose_cosines_are_all_high_gets_the_same_scale():
    answer, unrelated = usual = closeness(through(lambda text, each: each))
    assert answer > 0.7 > 0.3 > unrelated
    huddled = through(lambda text, each: Embedding(unit(np.append(each.vector, 1.5))))
    assert closeness(huddled) == pytest.approx(usual, abs=0.01)


def test_calibrating_needs_none_of_the_models_threads(monkeypatch):
    """It may be running on the last one."""
    monkeypatch.setattr("memory.ai.encoders.local.threads", None)
    assert LocalEmbedder.calibration.func(embedder.get()).multilingual


def test_a_model_that_makes_noise_of_other_scripts_is_not_multilingual():
    chance = np.random.default_rng(0)
    english = through(lambda text, each: each if text.isascii() else Embedding(unit(chance.normal(size=384))))
    assert embedder.get().calibration.multilingual
    assert not calibrate(english, english).multilingual


def test_words_that_all_take_their_sentences_vector_are_not_compared():
    collapsed = through(lambda text, each: replace(each, word_vectors=unit(0.2 * each.word_vectors + each.vector)))
    assert embedder.get().calibration.has_words
    assert not calibrate(collapsed, collapsed).has_words


def test_words_are_whole_though_the_tokenizer_cuts_them_into_bytes():
    assert embedder.get().embed_query("Where is the unbelievably (odd) 鬱?").words == ("unbelievably", "odd", "鬱")
