import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.conversations.entities import MOST_ENTITIES, find_entities, round_entities
from memory.conversations.messages import normalise

SCRAPS = [
    *("SELECT ", "select ", " FROM ", " WHERE ", "WITH ab AS (", " JOIN ", "{{ ref(", "--", "/*", "```", "\n\n"),
    *("the ", "ab", " and ", " tables", "订单", "テーブル", *"表率の()[]'\"`.,;=1 \n"),
]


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FROM 销售明细表", ["销售明细表"]),
        ("FROM 销售明细表里有多少行", ["销售明细表"]),
        ("SELECT 30日留存 FROM 留存", ["留存", "30日留存"]),
        ("SELECT * FROM 売上明細から取れます", ["売上明細"]),
        ("SELECT * FROM 勤怠 WHERE 区分 <> '派遣'を実行すると空です", ["勤怠", "区分"]),
        ('SELECT s."税抜 金額" FROM 販売.`売上` AS s', ["販売.売上", "税抜 金額"]),
        ("DELETE FROM [dbo].[Old Orders] WHERE kind = 'from x_y'", ["dbo.Old Orders", "kind"]),
        (
            "WITH recent AS (SELECT * FROM events) SELECT r.page FROM recent r LEFT JOIN pages p USING (page_id)",
            ["events", "recent", "pages", "page", "page_id"],
        ),
        ("SELECT EXTRACT(year FROM paid_at) FROM shops s, teas t", ["shops", "teas", "paid_at"]),
        ("SELECT name FROM users -- it's all\n\nWHERE age > 3\nWith that done, stop.", ["users", "name", "age"]),
        ("SELECT price FROM teas gives five rows", ["teas", "price"]),
        ("~~~sql\nselect price\nfrom teas\n~~~\nThat works.", ["teas", "price"]),
        ("SELECT * FROM {{ ref('stg_orders') }} WHERE dt = '${day}'", ["stg_orders", "dt"]),
        ("CREATE TABLE IF NOT EXISTS shop.teas (id int, price numeric(8, 2))", ["shop.teas", "id", "price"]),
        ("订单表和用户表关联一下，看看复购率", ["订单表", "用户表", "复购率"]),
        ("帮我看下在线用户表和对账明细表", ["在线用户表", "对账明细表"]),
        ("统计一下下单记录表的金额字段", ["下单记录表", "金额"]),
        ("金卡会员支付成功率和毛利率", ["成功率", "毛利率"]),
        ("先月の売上明細テーブルと商品マスタで解約率を", ["売上明細テーブル", "商品マスタ", "解約率"]),
        ("「予約」テーブルの問い合わせ区分カラム", ["予約", "問い合わせ区分"]),
        ("Join the shipments and carriers tables for the churn rate", ["shipments", "carriers", "churn rate"]),
        ('The query hit the "Order Details" table', ["Order Details"]),
    ],
)
def test_an_analysts_names(text, expected):
    assert find_entities(text, {}) == expected


@pytest.mark.parametrize(
    "text",
    [
        "代表发表了数据，还戴着手表和一块金表",
        "订单表现不错，用户表示满意，Tom表示同意",
        "查询结果见下表，用户列表和销售报表在Excel表格里",
        "座位表贴在门口",
        "汇率和效率都提高了，他坦率地说",
        "代表がデータを発表した",
        "データ勉強会のタイムテーブルとダイニングテーブルをレビューして",
        "I work from home, and she works FROM home too",
        "select one from home",
        "Select milk from shops\ndelete from my calendar the lunch\ndrop table tennis",
        "with love as (always)",
        "UPDATE: the launch is set for Monday",
        "FROM 北京 TO 上海",
    ],
)
def test_near_misses_give_nothing(text):
    assert find_entities(text, {}) == []


def test_escapes_in_a_tool_call_are_read():
    arguments = json.dumps({"sql": 'SELECT "金\0额"\nFROM 订单', "note": "`a\ud800b` then stop"})
    said = normalise({"role": "assistant", "tool_calls": [{"function": {"name": "run", "arguments": arguments}}]})
    assert round_entities(said, {}) == ["订单", "金 额", "a?b"]


@given(st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join))
def test_broken_sql_gives_only_names_that_were_written(text):
    assert [name for name in find_entities(text, {}) if any(part not in text for part in name.split("."))] == []


def test_an_alias_gives_its_glossary_term():
    glossary = {"Net revenue": ["net sales", "净收入"], "Art": [], "C++": []}
    assert find_entities("NET SALES at the start, in c++", glossary) == ["Net revenue", "C++"]
    assert find_entities("上个月的净收入是多少", glossary) == ["Net revenue"]


def test_tool_calls_count_and_tool_output_does_not():
    call = {"type": "tool_use", "name": "run", "input": {"sql": "SELECT price\nFROM teas"}}
    said = normalise({"role": "assistant", "content": [call]}) + normalise({"role": "tool", "content": "row_count"})
    assert round_entities(said, {}) == ["teas", "price"]


def test_their_number_is_bounded():
    assert len(find_entities(" ".join(f"name_{number}" for number in range(500)), {})) == MOST_ENTITIES
