import pytest
from hypothesis import given
from hypothesis import strategies as st

from contexts.history.extractive import summarise
from memory.conversations.entities import find_entities
from memory.language.tokens import count_tokens

CHATTER = "I hope that helps, and do let me know if there is anything else at all that I can do for you. "


@pytest.mark.parametrize(
    ("question", "answer", "kept"),
    [
        (
            "Good morning! " + CHATTER * 3 + "What was net_revenue in March?",
            "Sure! " + CHATTER * 5 + "It was $48,210.50, up 12% on 2025-03. " + CHATTER * 5,
            ["What was net_revenue in March?", "It was $48,210.50, up 12% on 2025-03."],
        ),
        (
            "上个月order_items里卖得最好的是什么？",
            "好的，我很乐意帮你看看这个问题。" * 8
            + "龙井卖了412罐，销售额为12,800元。"
            + "如有其他问题请随时告诉我。" * 8,
            ["上个月order_items里卖得最好的是什么？", "龙井卖了412罐，销售额为12,800元。"],
        ),
        (
            "先月の返品は何件でしたか？",
            "お問い合わせありがとうございます。" * 8
            + "返品は19件で、合計6万円でした。"
            + "よろしくお願いいたします。" * 8,
            ["先月の返品は何件でしたか？", "返品は19件で、合計6万円でした。"],
        ),
    ],
)
def test_it_keeps_the_question_and_the_figures_in_their_own_words(question, answer, kept):
    summary = summarise(question, answer, find_entities(question + answer, {}))
    assert [sentence for sentence in kept if sentence not in summary] == []
    assert count_tokens(summary) < count_tokens(question + answer) / 2


def test_facts_that_no_chosen_sentence_holds_are_listed():
    answer = " ".join(f"The shop in that other town over the hill sold {number} tins." for number in range(101, 111))
    summary = summarise("Sales by shop?", answer, ["order_items"])
    assert [fact for fact in ["order_items", *map(str, range(101, 111))] if fact not in summary] == []


@given(st.text(max_size=40), st.integers(1, 100))
def test_any_text_gives_a_short_summary(piece, times):
    assert count_tokens(summarise(piece * times, piece * times, [])) <= 260
