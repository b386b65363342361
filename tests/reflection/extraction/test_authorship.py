from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st

from reflection.extraction.authorship import MAX_SENTENCES, own_sentences

TWO = "I like tea. I have a cat."
JOINED = st.lists(st.sampled_from([TWO, "我住在苏州。", "Really?", " ", "\n", "\r\n", "- ", '"', "`"])).map("".join)


@given(st.text(st.sampled_from(list('aI .!?。\n\r"「」<>/`:：我の1-'))) | st.text() | JOINED)
@example(TWO)
def test_own_sentences_are_exact_pieces_in_order(text):
    found = own_sentences(text)
    assert text != TWO or len(found) == 2
    assert all(text[each.start : each.end] == each.text for each in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


def test_a_huge_message_is_read_at_both_ends():
    found = own_sentences("First. " + "Filler goes here. " * 5000 + "Last.")
    assert (len(found), found[0].text, found[-1].text) == (MAX_SENTENCES, "First.", "Last.")
