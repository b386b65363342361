from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memory.language.folding import fold_in_place
from memory.language.sentences import split_sentences
from reflection.extraction.authorship import MAX_SENTENCES, own_sentences

WRAPPED = "We agreed after a long afternoon of argument that the whole of the\nbilling code stays in Python."
TWO = "I like tea. I have a cat."
JOINED = st.lists(st.sampled_from([TWO, "我住在苏州。", "Really?", " ", "\n", "\r\n", "- ", '"', "`"])).map("".join)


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


@given(st.text(st.sampled_from(list('aI .!?。\n\r"「」<>/`:：我の1-'))) | st.text() | JOINED)
@example(TWO)
def test_own_sentences_are_exact_pieces_in_order(text):
    found = own_sentences(text)
    assert text != TWO or len(found) == 2
    assert all(text[each.start : each.end] == each.text for each in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_folding_keeps_every_position():
    everything = "".join(map(chr, range(0x20000)))
    assert len(fold_in_place(everything)) == len(everything)


def test_a_huge_message_is_read_at_both_ends():
    found = own_sentences("First. " + "Filler goes here. " * 5000 + "Last.")
    assert (len(found), found[0].text, found[-1].text) == (MAX_SENTENCES, "First.", "Last.")
