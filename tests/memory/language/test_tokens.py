from memory.language.tokens import count_tokens


def test_counts_as_cl100k_base():
    assert count_tokens("tiktoken is great!") == 6


def test_a_special_token_is_ordinary_text():
    assert count_tokens("<|endoftext|>") == 7
