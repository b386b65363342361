import pytest

from memory.language.sentences import join_sentences, split_losslessly, split_sentences

WRAPPED = "We agreed after a long afternoon of argument that the whole of the\nbilling code stays in Python."


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee joins at 3 p.m. on Friday.", "We use v2.5, e.g. for example.com/a?b=1.", "Really?"],
        ["It starts at 9 a.m.", "Bring tea."],
        ["We chose plan B.", "The rest can wait."],
        ["Call J. R. Smith.", "Now."],
        ["我住在苏州。", "你呢？", "太好了！"],
        ["彼は「行く。待って。」と言った。", "私は残る。"],
        ['He said "Stop. Now."', "We left."],
        [WRAPPED],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert [each.text for each in split_sentences(" ".join(expected))] == expected


def test_list_markers_and_line_ends_are_left_out():
    text = "\ufeff- I like tea\r\n\r\n2. I have a cat\r\n・猫が好き\n---"
    assert [each.text for each in split_sentences(text)] == ["I like tea", "I have a cat", "猫が好き"]


def test_a_lossless_split_keeps_markers_and_bare_numbers():
    text = "- Ask Dr. Lee. 42. 明天见。好"
    assert split_losslessly(text) == ["- Ask Dr. Lee.", "42.", "明天见。", "好"]
    assert join_sentences(split_losslessly(text)) == text
