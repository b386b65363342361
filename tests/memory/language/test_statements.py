import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.reflection.corrections import DATA, judge, read_pairs
from memory.language.statements import corrects, read

PAIRS = read_pairs(DATA / "tuning.tsv")
PIECES = sorted({piece for pair in PAIRS for text in (pair["earlier"], pair["later"]) for piece in text.split()})


@pytest.mark.parametrize("language", ["en", "zh", "ja"])
def test_each_pair_that_the_patterns_were_tuned_on_is_judged_right(language):
    pairs = [pair for pair in PAIRS if pair["language"] == language]
    assert len(pairs) > 30
    assert [pair for pair in pairs if judge(pair["earlier"], pair["later"]) != pair["relation"]] == []


@given(st.text(min_size=1, max_size=60) | st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(" ".join))
def test_any_text_is_its_own_twin(text):
    assert judge(text, text) == "same"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It was -5 outside", "It was 5 outside"),
        ("👍", "👎"),
        ("I lived in Kyoto", "I live in Kyoto"),
        ("Plan A", "Plan"),
    ],
)
def test_a_small_difference_that_matters_makes_no_twin(one, other):
    assert judge(one, other) != "same"
    assert judge(other, one) != "same"


def test_a_number_is_read_whole():
    assert judge("My team has seven engineers.", "My team has ten engineers now.") == "corrects"


def test_a_long_text_is_never_superseded():
    assert not corrects(read("I moved to Osaka."), read("I live in Kyoto. " + "It rains. " * 50))
