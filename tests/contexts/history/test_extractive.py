import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from contexts.history.extractive import SUMMARY_TOKENS, summarise
from memory.conversations.entities import find_entities, round_entities
from memory.conversations.messages import NewMessage
from memory.language.tokens import count_tokens

ROUNDS = tomllib.loads(Path(__file__).with_name("analyst_rounds.toml").read_text("utf-8"))["round"]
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


def call(name, **arguments):
    return {"id": "", "name": name, "arguments": json.dumps(arguments)}


def holds(summary, fact):
    parts = (re.escape("".join(part.split())) for part in fact.split("~"))
    return re.search(r"\D{0,14}".join(parts), "".join(summary.split()))


@pytest.mark.parametrize("round_", ROUNDS, ids=range(len(ROUNDS)))
def test_an_analysts_round_keeps_its_facts_and_loses_its_pleasantries(round_):
    question, answer = round_["question"], round_["answer"]
    calls = [call("run_sql", sql=round_["sql"])] if "sql" in round_ else []
    entities = round_entities([NewMessage("user", question), NewMessage("assistant", answer, tool_calls=calls)], {})
    summary = summarise(question, answer, entities, calls)
    assert [fact for fact in round_["keep"] if not holds(summary, fact)] == []
    assert [words for words in round_.get("drop", []) if words in summary] == []
    if "entities" in round_:
        assert set(entities) >= set(round_["entities"]) if round_["entities"] else entities == []


def test_a_number_that_does_not_fit_goes_with_its_label():
    answer = "，".join(f"渠道{chr(0x4E00 + 9 * number)} {number}.5%" for number in range(80))
    summary = summarise("各渠道转化率？", answer, ["order_items"])
    kept = summary.partition(" → ")[2].partition(" …")[0]
    assert answer.startswith(kept)
    assert kept.endswith("%，")
    assert 15 < kept.count("%") == summary.count("%") < 80


def test_entities_that_no_chosen_sentence_holds_are_listed():
    assert summarise("Sales?", "Good.", ["order_items", "Sales"]) == "Sales? → Good. [order_items]"


def test_a_long_query_keeps_its_filters_beside_a_long_table():
    columns = ", ".join(f"SUM(col_{number}) AS s{number}" for number in range(60))
    query = f"SELECT {columns} FROM sales -- all shops\nWHERE is_test=0 AND day BETWEEN '2026-01-01' AND '2026-03-31'"
    rows = "".join(f"| {number + 1} | shop{number} | 5 | {number * 7} |\n" for number in range(90))
    summary = summarise("Refunds?", f"| # | Shop | Staff | Refunds |\n|-|-|-|-|\n{rows}", [], [call("run", sql=query)])
    assert summary.startswith(
        "Refunds? → SELECT … FROM sales WHERE is_test=0 AND day BETWEEN '2026-01-01' AND '2026-03-31'\n"
        "Shop|Refunds\nshop0|0\nshop1|7\n"
    )
    assert summary.endswith(" …\nshop89|623")


def test_a_query_that_the_answer_repeats_is_given_once():
    query = "SELECT price FROM teas WHERE id = 7"
    summary = summarise("Price?", f"```sql\n{query};\n```\nIt is $4.", [], [call("run", sql=query)])
    assert summary == f"Price? → {query}\nIt is $4."


def test_the_last_of_many_attempts_is_kept_and_so_is_the_answer():
    calls = [call("run", sql=f"SELECT * FROM sales WHERE attempt = {number}") for number in range(50)]
    summary = summarise("Sales?", "Leeds sold 40 tins. York sold 31. Hull was shut.", [], calls)
    assert summary.endswith("Leeds sold 40 tins. York sold 31. Hull was shut.")
    assert "FROM sales WHERE attempt = 49" in summary
    assert "attempt = 0" not in summary


def test_a_call_without_sql_keeps_its_arguments():
    calls = [call("report", metric="gmv", filters={"start": "2026-01-01", "test": False})]
    assert summarise("GMV?", "4M.", [], calls) == "GMV? → report metric=gmv start=2026-01-01 test=false\n4M."


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Thanks!", "You're welcome!"),
        ("Can I delete it?", "Sure."),
        ("Let me know if churn rose.", "Thanks to the promo, it fell."),
        ("Who leads?", "Ann is happy to. Bo helps."),
        ("Backups?", "Monday:\nOK\nTuesday:\nFailed"),
    ],
)
def test_words_that_only_look_like_pleasantries_stay(question, answer):
    assert summarise(question, answer, []) == f"{question} → {answer}"


SCRAPS = [
    *("SELECT ", " FROM ", " WHERE ", " AND ", "WITH ab AS (", "```", "\n- ", "\n# ", "|---|", "Thanks", "  ", "4.6%"),
    *("ab", "订单", *"()'\"`.,;:=|1 \t\r\n，。"),
]


@given(st.text(max_size=40) | st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join), st.integers(1, 100))
def test_any_text_gives_a_short_summary(piece, times):
    text = piece * times
    calls = [call("run", sql=text), {"id": "", "name": "run", "arguments": text}]
    assert count_tokens(summarise(text, text, find_entities(text, {}), calls)) <= SUMMARY_TOKENS
