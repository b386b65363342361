import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.index.pieces import PIECE_LENGTH, split_markdown
from memory.language.terms import terms
from memory.search.hits import highlight
from memory.search.ranking import candidates, corpus, segment


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Résumés", "resume"),
        ("STRASSE", "Straße"),
        ("Łódź", "lodz"),
        ("ＥＲＲ－４０１２", "err-4012"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("co\u00adoperate", "cooperate"),
        ("went", "going"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_voiced_kana_stay_apart():
    assert set(terms("バス")) != set(terms("パス"))


def test_an_identifier_is_indexed_whole_and_in_parts():
    assert terms("order_items getUser") == ["order_items", "order", "item", "getus", "get", "user"]


@given(st.lists(st.sampled_from(["# Title\n", "```\n", "\n", "茶。", "word ", "x" * 700, "Sentence. " * 30, "\r\n"])))
def test_pieces_are_exact_bounded_and_lose_nothing(parts):
    body = "".join(parts)
    pieces = split_markdown(body)
    assert all(body.startswith(piece.text, piece.start) and len(piece.text) <= PIECE_LENGTH for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(body.split())


def test_a_comment_in_code_is_no_heading():
    assert [piece.heading for piece in split_markdown(f"# Setup\n```\n{'x ' * 200}\n# comment\n```\n")] == ["Setup"]


def test_highlights_follow_stems_and_unspaced_words():
    spans = highlight("Brewed 乌龙茶, twice", ["brewing", "乌龙"])
    assert spans == [("Brewed", True), (" ", False), ("乌龙", True), ("茶, twice", False)]


def test_the_sign_filter_keeps_the_nearest_vectors_across_segments():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(3000, 100)).astype(np.float32)
    wanted = chance.normal(size=100).astype(np.float32)
    near = [7, 1500, 2999]
    vectors[near] += wanted
    entries = [segment.Entry(row, row, 0, 0, 0, 1, 0, 0, b"", vector) for row, vector in enumerate(vectors)]
    grown = corpus.empty().changed(added=[segment.build(entries[:2900])]).changed(added=[segment.build(entries[2900:])])
    assert len(grown.segments) == 2
    assert sorted(candidates._nearest(grown, wanted, np.arange(3000), 3)) == near
