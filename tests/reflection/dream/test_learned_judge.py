"""Clear-cut cases, with the judge that ships."""

import pytest

from reflection.reader import loading
from tests.reflection.dream.helpers import decide, dream


@pytest.fixture(autouse=True)
def judge():
    if not loading.is_ready():
        pytest.skip("The reader has not been fetched.")


@pytest.mark.parametrize(
    "wordings",
    [
        ("I prefer dark mode.", "I like dark mode best.", "Dark mode is what I prefer."),
        ("我喜欢深色模式。", "我比较偏好深色模式。"),
        ("ダークモードが好きです。", "ダークモードのほうが好みです。"),
    ],
    ids=["en", "zh", "ja"],
)
def test_wordings_become_one_statement(owner, wordings):
    decide(owner, *wordings, kind="preference")
    assert dream(owner).changes[0].text in wordings


def test_a_change_is_never_merged_with_what_it_changed(owner):
    decide(owner, "We use Figma.", "We switched from Figma to Sketch.")
    assert dream(owner).changes == []


def test_a_change_that_only_the_judge_sees_is_refused(owner):
    decide(owner, "We use Figma for design.", "We tried Sketch for design and dropped Figma.")
    assert [each.fault for each in dream(owner).refusals] == ["conflict"]
