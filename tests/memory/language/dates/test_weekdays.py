"""A weekday beside another date expression. Each text is said on Wednesday 11 June 2025."""

import pytest

from memory.language.dates import find_dates, find_deadline, find_periods
from tests.memory.language.dates.test_find_dates import WEDNESDAY, days, table

ONE_DAY = """
Thursday the nineteenth | 06-19
Let's meet Thursday the nineteenth to go over it | 06-19
Thursday the 19th works for me | 06-19
Is Thursday the twenty-sixth okay? | 06-26
Thu the 19th sounds good | 06-19
Thursday evening, the 19th | 06-19
on the 19th, a Thursday | 06-19
The nineteenth, Thursday | 06-19
See you the 19th (Thursday) | 06-19
due on the 19th, which is a Thursday | 06-19
Thursday (the 19th) | 06-19
Thursday, that's the 19th | 06-19
Thursday 19 June | 06-19
June 19 - Thursday | 06-19
June 19 (Thu) | 06-19
2025-06-19 Thu | 06-19
Thu 2025-06-19 | 06-19
Thu 6/19 | 06-19
6/19 (Thursday) | 06-19
June 19 at 3pm, Thursday | 06-19
Thursday at 3pm on June 19 | 06-19
Thursday at 3pm on the 19th | 06-19
next Thursday, the 19th | 06-19
Thursday next week, the 19th | 06-19
next week on Thursday the 19th | 06-19
in two days, on Friday | 06-13
in nine days, on Friday | 06-20
on Friday, in nine days | 06-20
Friday, two days from now | 06-13
in 9 days (Friday) | 06-20
We met eight days ago, on Tuesday | 06-03
We met on Tuesday, eight days ago | 06-03
tomorrow, Thursday | 06-12
Thursday, tomorrow | 06-12
tomorrow morning, on Thursday | 06-12
tomorrow, i.e. Thursday | 06-12
Tomorrow is Thursday | 06-12
Today is Wednesday the 11th | 06-11
the day after tomorrow — Friday | 06-13
yesterday (Tuesday) | 06-10
Friday next week | 06-20
next week Friday | 06-20
next week, on Friday | 06-20
next week (Friday) | 06-20
Next week, Friday is best | 06-20
Let's say Friday, next week. | 06-20
Let's meet next week, Fri at 3 | 06-20
next week, probably Friday | 06-20
on Friday at 3pm next week | 06-20
Friday the week after next | 06-27
Friday in two weeks | 06-27
in two weeks, Friday | 06-27
two weeks ago, Friday | 05-30
next weekend, on Saturday | 06-21
Sunday next weekend | 06-22
Christmas Day, a Thursday | 12-25
Thursday, Christmas Day | 12-25
a week from tomorrow, Thursday | 06-19
Thursday, a week from tomorrow | 06-19
Friday the 19th | 06-19
Friday, June 19 | 06-19
tomorrow, Friday | 06-12
in two days, on Saturday | 06-13
next Friday, the 19th | 06-19
Friday the 11th | 07-11
Monday, March 3 | 03-03
It was Monday the 2nd | 06-02
后天周五 | 06-13
后天周六 | 06-13
周五，也就是后天 | 06-13
后天（星期五）开会 | 06-13
明天是周四 | 06-12
19号星期四 | 06-19
我们19号星期四开会 | 06-19
会议19号周四举行 | 06-19
星期四19号 | 06-19
周四（19号）交 | 06-19
下周四19号 | 06-19
下周四，也就是19号 | 06-19
十九号礼拜四 | 06-19
6月19日星期四 | 06-19
6月19日（四） | 06-19
6月19日下午，周四 | 06-19
九天后的周五 | 06-20
两周后的周五 | 06-27
两周后周五 | 06-27
下周，周五 | 06-20
下周末周六 | 06-21
19号星期五 | 06-19
明後日の金曜日 | 06-13
明後日の土曜日 | 06-13
19日(木) | 06-19
19日（木曜日）に会う | 06-19
19日(金) | 06-19
木曜日の19日 | 06-19
木曜（19日） | 06-19
来週の木曜日、19日 | 06-19
来週19日(木) | 06-19
来週の19日木曜日 | 06-19
明日(木) | 06-12
明日、木曜日に | 06-12
金曜日、つまり明後日 | 06-13
明日は木曜日です | 06-12
9日後の金曜日 | 06-20
2日後の火曜日 | 06-13
2週間後の金曜日 | 06-27
来月19日(土) | 07-19
今週末の土曜日 | 06-14
来週末の土曜日 | 06-21
tomorrow, Thursday the 12th | 06-12
Thursday the 19th, next week | 06-19
We'll meet Monday the 19th | 06-19
Friday the 20th | 06-20
I booked Thursday the 26th | 06-26
last Monday, the 2nd | 06-02
the Thursday after next, the 26th | 06-26
Friday next week (the 20th) | 06-20
Thursday the nineteenth of June | 06-19
Thursday the nineteenth of next month | 07-19
the nineteenth of June, a Thursday | 06-19
Thurs. June 19 | 06-19
Thursday morning the nineteenth | 06-19
Thursday 19th works | 06-19
Dentist on Friday, in two days. | 06-13
The dentist is in two days on Friday at 3. | 06-13
I leave in nine days, on Friday, with Sam | 06-20
I leave in nine days, on Friday morning | 06-20
The report is due in three days, this Saturday | 06-14
in 2 days' time, on Friday | 06-13
a few days ago, on Monday | 06-09
the other day, on Monday, we met | 06-09
two days after Monday, Wednesday | 06-18
early next week, on Tuesday | 06-17
We spoke last week (Tuesday) | 06-03
Friday is the 20th | 06-20
The 19th is a Thursday | 06-19
明天周四下午三点开会 | 06-12
明天下午三点（周四） | 06-12
这周五，13号 | 06-13
三天后，周六 | 06-14
明天，6月12日，周四 | 06-12
19号是周四 | 06-19
後天週五 | 06-13
下周19号周四 | 06-19
あさって金曜 | 06-13
明日の午後、木曜日 | 06-12
明後日の土曜日の会議 | 06-13
来週、金曜日 | 06-20
19日は木曜日です | 06-19
木曜日の19日に提出 | 06-19
"""

SEVERAL_DAYS = """
on Monday and the 19th | 06-16 06-19
on Monday and on the 19th | 06-16 06-19
Monday or the 19th | 06-16 06-19
not Friday but the 20th | 06-13 06-20
tomorrow, not Friday | 06-12 06-13
tomorrow or Friday | 06-12 06-13
today, tomorrow, Friday and Monday | 06-11 06-12 06-13 06-16
I'm free tomorrow, Friday, or Monday | 06-12 06-13 06-16
Monday, Tuesday | 06-16 06-17
from Friday to the 20th | 06-13 06-20
Friday - June 24 | 06-13 06-24
from Thursday the 19th to Monday the 23rd | 06-19 06-23
June 19, Thursday to June 23, Monday | 06-19 06-23
from tomorrow to Thursday, June 26 | 06-12 06-26
I fly tomorrow. Friday is the talk | 06-12 06-13
I fly tomorrow, on Friday I give the talk | 06-12 06-13
I fly tomorrow, Friday is the talk | 06-12 06-13
I'm off tomorrow, next Monday works | 06-12 06-16
Thursday the 19th, Friday the 20th | 06-19 06-20
Thursday June 19, Friday June 20 | 06-19 06-20
June 19, Friday June 20 | 06-19 06-20
周一和19号 | 06-16 06-19
不是周五，是20号 | 06-13 06-20
周五到20号 | 06-13 06-20
明天、周五都可以 | 06-12 06-13
我明天出发，周五回来 | 06-12 06-13
明天，周六和周日都行 | 06-12 06-14 06-15
19号周四到23号周一 | 06-19 06-23
月曜日と19日 | 06-16 06-19
金曜日ではなく20日 | 06-13 06-20
金曜日から20日まで | 06-13 06-20
19日(木)〜23日(月) | 06-19 06-23
明日は金曜日の準備をする | 06-12 06-13
明日、金曜日の会議の準備をする | 06-12 06-13
We ship Friday, tomorrow we test | 06-13 06-12
I said Monday, tomorrow is too soon | 06-09 06-12
We'll decide today on Friday's menu | 06-11 06-13
Call me tomorrow about Friday | 06-12 06-13
between Friday and the 20th | 06-13 06-20
Monday-Friday | 06-16 06-20
from Dec 1 to Tuesday (the 23rd) | 12-01 12-23
tomorrow, Thursday or Friday | 06-12 06-13
周一、19号都行 | 06-16 06-19
周一或者19号 | 06-16 06-19
月曜日、19日、20日 | 06-16 06-19 06-20
6月19日(木)から23日(月)まで | 06-19 06-23
明日か金曜日 | 06-12 06-13
明日、金曜日どちらでも | 06-12 06-13
"""

ONLY_THE_WEEKDAY = """
On Thursday the second build failed | 06-05
On Friday the 3rd floor is closed | 06-13
On Friday the first thing is coffee | 06-13
Friday is the 10th time we try | 06-13
On Friday the 12th floor is closed | 06-13
Friday's 19 tickets | 06-13
周四3号选手出场 | 06-12
周四，3号线停运 | 06-12
"""


@pytest.mark.parametrize(("text", "expected"), table(ONE_DAY))
def test_a_weekday_and_a_date_name_one_day(text, expected):
    assert days(text) == expected
    assert [f"{each.start:%m-%d} {each.end:%m-%d}" for each in find_periods(text, WEDNESDAY)] == [
        f"{expected} {expected}"
    ]


@pytest.mark.parametrize(("text", "expected"), table(SEVERAL_DAYS))
def test_lists_ranges_and_clauses_keep_their_days(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize(("text", "expected"), table(ONLY_THE_WEEKDAY))
def test_a_number_that_counts_something_else_is_no_date(text, expected):
    assert days(text) == expected


def test_the_due_date_is_the_day_that_both_name():
    due = find_deadline("Send it on Thursday (the 19th), please", WEDNESDAY)
    assert (due.text, str(due.date)) == ("Thursday (the 19th)", "2025-06-19")


def test_a_weekday_of_a_whole_month_names_no_day():
    assert find_dates("We'll marry on a Friday in July.", WEDNESDAY) == []
    (period,) = find_periods("We'll marry on a Friday in July.", WEDNESDAY)
    assert (str(period.start), str(period.end)) == ("2025-07-01", "2025-07-31")


@pytest.mark.parametrize("text", ["We ship Friday, next week we rest", "I'm away next week, Friday works"])
def test_a_week_in_another_clause_does_not_move_the_weekday(text):
    assert days(text) == "06-13"


def test_a_range_runs_between_two_days_with_their_weekdays():
    (period,) = find_periods("from June 19, Thursday to Monday (the 23rd)", WEDNESDAY)
    assert (str(period.start), str(period.end)) == ("2025-06-19", "2025-06-23")


def test_the_weekday_outranks_a_preference_for_the_past():
    assert days("dentist Thursday the 19th", prefer="past") == "06-19"
