from hypothesis import given, settings
from hypothesis import strategies as st

from contexts.packing.blocks import block, join
from memory.language.tokens import count_tokens

texts = st.text(
    st.sampled_from(" \t\r\n\x0b\x1c\x85\xa0\u2028\u3000'sA1<>/:…。茶あ😀\u0301") | st.characters(codec="utf-8")
)


@settings(max_examples=1000)
@given(st.lists(texts.filter(str.strip), max_size=5))
def test_the_counts_of_blocks_add_up_to_the_count_of_the_whole(parts):
    whole = join(map(block, parts))
    assert whole.tokens == count_tokens(whole.text)
