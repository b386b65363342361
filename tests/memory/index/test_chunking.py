from hypothesis import given
from hypothesis import strategies as st

from memory.index.chunking import PIECE_LENGTH, split_markdown


@given(st.lists(st.sampled_from(["# Title\n", "```\n", "\n", "茶。", "word ", "x" * 700, "Sentence. " * 30, "\r\n"])))
def test_pieces_are_exact_bounded_and_lose_nothing(parts):
    body = "".join(parts)
    pieces = split_markdown(body)
    assert all(body.startswith(piece.text, piece.start) and len(piece.text) <= PIECE_LENGTH for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(body.split())


def test_a_comment_in_code_is_no_heading():
    assert [piece.heading for piece in split_markdown(f"# Setup\n```\n{'x ' * 200}\n# comment\n```\n")] == ["Setup"]
