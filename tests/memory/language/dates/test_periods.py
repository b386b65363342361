import pytest

from memory.language.dates import find_deadline, find_periods
from tests.memory.language.dates.test_find_dates import WEDNESDAY, table

PERIODS = """
last spring | 2025-03-01 | 2025-05-31
last winter | 2024-12-01 | 2025-02-28
this summer | 2025-06-01 | 2025-08-31
summer 2022 | 2022-06-01 | 2022-08-31
What did she do in May 2023? | 2023-05-01 | 2023-05-31
What happened in August? | 2024-08-01 | 2024-08-31
in June | 2025-06-01 | 2025-06-30
in 2022 | 2022-01-01 | 2022-12-31
early March 2024 | 2024-03-01 | 2024-03-10
the first week of August 2023 | 2023-07-31 | 2023-08-06
last week | 2025-06-02 | 2025-06-08
last weekend | 2025-06-07 | 2025-06-08
two years ago | 2023-01-01 | 2023-12-31
two weeks ago | 2025-05-25 | 2025-05-31
a few days ago | 2025-06-05 | 2025-06-11
over the past 3 months | 2025-03-11 | 2025-06-11
Q3 2024 | 2024-07-01 | 2024-09-30
from March 3 to March 9, 2024 | 2024-03-03 | 2024-03-09
between March and May 2023 | 2023-03-01 | 2023-05-31
yesterday | 2025-06-10 | 2025-06-10
上个月 | 2025-05-01 | 2025-05-31
去年夏 | 2024-06-01 | 2024-08-31
2023年5月 | 2023-05-01 | 2023-05-31
三月中旬 | 2025-03-11 | 2025-03-20
去年下半年 | 2024-07-01 | 2024-12-31
上周末 | 2025-06-07 | 2025-06-08
最近三天 | 2025-06-08 | 2025-06-11
去年の夏 | 2024-06-01 | 2024-08-31
先週 | 2025-06-02 | 2025-06-08
先週末 | 2025-06-07 | 2025-06-08
2年前に引っ越した | 2023-01-01 | 2023-12-31
令和5年 | 2023-01-01 | 2023-12-31
"""

DEADLINES = """
by end of month | 2025-06-30
by the end of next month | 2025-07-31
by the end of the week | 2025-06-13
before the end of September | 2025-09-30
by year-end | 2025-12-31
by the end of Q3 | 2025-09-30
within two weeks | 2025-06-25
We met yesterday and it is due Friday | 2025-06-13
月底前 | 2025-06-30
下个月底之前 | 2025-07-31
本周内 | 2025-06-13
年底前 | 2025-12-31
今月中 | 2025-06-30
月末までに | 2025-06-30
今週中にお願いします | 2025-06-13
年内に | 2025-12-31
"""


@pytest.mark.parametrize(("text", "start", "end"), table(PERIODS))
def test_periods(text, start, end):
    found = find_periods(text, WEDNESDAY, prefer="past")
    assert [(str(period.start), str(period.end)) for period in found] == [(start, end)]


@pytest.mark.parametrize(
    "text", ["I may go", "in Spring Boot", "in 2000 words", "right now", "prices fall", "一月三次", "3か月かかる"]
)
def test_no_period_is_invented(text):
    assert find_periods(text, WEDNESDAY) == []


def test_a_guessed_year_is_marked():
    found = find_periods("in June, on 3 May, in May 2023, last June, last week", WEDNESDAY)
    assert [period.year_stated for period in found] == [False, False, True, True, True]


@pytest.mark.parametrize(("text", "due"), table(DEADLINES))
def test_a_definite_end_is_a_deadline(text, due):
    assert str(find_deadline(text, WEDNESDAY).date) == due


@pytest.mark.parametrize(
    "text",
    [
        *("next week", "sometime in July", "in a few days", "around the end of the month", "do it now", "yesterday"),
        *("下周", "月底左右", "7月中", "过几天", "来月", "月末ごろ", "来週あたり", "7月下旬"),
    ],
)
def test_a_vague_or_past_time_is_no_deadline(text):
    assert find_deadline(text, WEDNESDAY) is None
