from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from memory.index import chunking
from memory.index.chunking import PIECE_LENGTH, split_markdown
from memory.jobs.runner import run_to_end
from memory.search.services import search
from tests.memory.search.rows import embed, note


@given(
    st.lists(
        st.sampled_from(["# Title\n", "```\n", "\n", "茶。", "茶" * 350, "word ", "x" * 700, "Sentence. " * 30, "\r\n"])
    )
)
def test_pieces_are_exact_bounded_and_lose_nothing(parts):
    body = "".join(parts)
    pieces = split_markdown(body)
    assert all(body.startswith(piece.text, piece.start) and len(piece.text) <= PIECE_LENGTH for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(body.split())


def test_a_comment_in_code_is_no_heading():
    assert [piece.heading for piece in split_markdown(f"# Setup\n```\n{'x ' * 200}\n# comment\n```\n")] == ["Setup"]


@pytest.mark.parametrize(
    ("filler", "answer", "query"),
    [
        ("会议室里的桌椅用完之后请恢复原状。", "宠物不可以带进大楼。", "能带狗来上班吗？"),
        ("会議室の机と椅子は使用後に元へ戻してください。", "ペットの同伴は禁止です。", "犬を連れて来てもいい？"),
    ],
)
def test_the_end_of_a_long_note_that_was_stored_as_one_piece_is_read_after_the_upgrade(
    owner, monkeypatch, filler, answer, query
):
    with monkeypatch.context() as patch:
        patch.setattr(chunking, "_UNSPACED_WIDTH", 1)
        note(owner, f"{(filler * 99)[:780]}\n\n{answer * 3}")
    note(owner, "Short enough. " * 80)
    with connection.schema_editor() as editor:
        import_module("memory.migrations.0017_shorter_passages").mark_passages(apps, editor)
    assert run_to_end("reindex")["sources"] == 1
    embed()
    best = search(owner, query=query)[0]
    assert answer in best.text and len(best.text) <= 400
