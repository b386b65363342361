import pytest

from memory.conversations.entities import MOST_ENTITIES, find_entities, round_entities
from memory.conversations.messages import normalise


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "SELECT region, SUM(amount) AS total FROM sales.orders o JOIN shops ON paid = 'yes, sir' GROUP BY region",
            {"region", "amount", "total", "sales.orders", "shops", "paid"},
        ),
        ("Try this: select name from customers where city = 1", {"name", "customers", "city"}),
        ("Why does parseInvoice() in billing.py skip `draft`?", {"parseInvoice", "billing.py", "draft"}),
        ("Query the orders table for GMV and order_count.", {"orders", "GMV", "order_count"}),
        ("查一下orders表里的user_id和DAU", {"orders", "user_id", "DAU"}),
        ("salesテーブルのunit_priceを見せて", {"sales", "unit_price"}),
        ("Please select one from the list, e.g. the kitchen table. OK? It's 3.5 in the U.S.", set()),
        ("See https://example.com/a_b or write to ann_lee@example.com", set()),
    ],
)
def test_patterns(text, expected):
    assert set(find_entities(text, {})) == expected


def test_an_alias_gives_its_glossary_term():
    glossary = {"Net revenue": ["net sales", "净收入"], "Art": [], "C++": []}
    assert find_entities("NET SALES at the start, in c++", glossary) == ["Net revenue", "C++"]
    assert find_entities("上个月的净收入是多少", glossary) == ["Net revenue"]


def test_tool_calls_count_and_tool_output_does_not():
    call = {"type": "tool_use", "name": "run", "input": {"sql": "SELECT price\nFROM teas"}}
    said = normalise({"role": "assistant", "content": [call]}) + normalise({"role": "tool", "content": "row_count"})
    assert round_entities(said, {}) == ["price", "teas"]


def test_their_number_is_bounded():
    assert len(find_entities(" ".join(f"name_{number}" for number in range(500)), {})) == MOST_ENTITIES
