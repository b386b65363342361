from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memory.language.dates import find_dates, find_deadline, find_periods

WEDNESDAY = datetime(2025, 6, 11, 10, 0, tzinfo=ZoneInfo("Asia/Tokyo"))


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


def days(text, said_at=WEDNESDAY, **options):
    return " ".join(str(found.date).removeprefix("2025-") for found in find_dates(text, said_at, **options))


DAYS = """
The lease runs out on 15 March. | 2026-03-15
We signed on 15 March. | 03-15
I saw her on Friday | 06-06
I'll see her on Friday | 06-13
I booked a table for Friday | 06-13
The review was moved to Monday | 06-16
It has been broken since Monday | 06-09
I went on Monday and I'm going again on Friday | 06-09 06-13
The demo is scheduled on Monday | 06-16
next Tues or this Sat | 06-17 06-14
last Friday | 06-06
Friday, June 20th, 2025 at 3pm | 06-20
June 20 (Fri) | 06-20
tomorrow, Thursday | 06-12
the twenty-first of May 2024 | 2024-05-21
25 May, 2022 | 2022-05-25
due may 5 | 2026-05-05
Sept. 3, '24 | 2024-09-03
3-Mar-24 | 2024-03-03
2025-07-01T09:00:00Z | 07-01
31.12.2025 and 13/01/2026 | 12-31 2026-01-13
due 7/4 | 07-04
Rent is due on the 1st. | 07-01
the 3rd of next month | 07-03
the second Tuesday of July | 07-08
the last Friday of the month | 06-27
the last day of February 2024 | 2024-02-29
the day after tomorrow | 06-13
a week from Friday | 06-20
three days before Christmas | 12-22
two weeks from today | 06-25
in a fortnight | 06-25
in 3 business days | 06-16
in 15 hours | 06-12
in a year and a half | 2026-12-11
ten days ago | 06-01
last night and this morning | 06-10 06-11
send it by EOD | 06-11
Thanksgiving 2025 | 11-27
I was born on 15 April of 87 | 1987-04-15
The deadline is June 10 | 06-10
We moved it from Friday to Thursday | 06-06 06-12
the Monday after Christmas | 12-29
the Friday before July 4 | 06-27
a year ago today | 2024-06-11
same day next week | 06-18
two nights ago | 06-09
Friday week | 06-20
01Jan2019 | 2019-01-01
1/1/2016 | 2016-01-01
I'll go back the twenty-first | 06-21
in 20h | 06-12
去年今天 | 2024-06-11
国庆节前一天要交 | 09-30
6.20号上线 | 06-20
25日休みます | 06-25
I promised to send it on Friday | 06-13
I told her I'd call on Friday | 06-13
机票订好了，国庆飞清迈 | 10-01
答应了客户周五交 | 06-13
2日前 | 06-09
30分後 | 06-11
1日に提出します | 07-01
週明けに連絡します | 06-16
R7.7.1から施行 | 07-01
July 3-5 | 07-03 07-05
3-5 July | 07-03 07-05
下周三开会 | 06-18
3 月 15 日到期 | 2026-03-15
我周一去了医院 | 06-09
我周一要去医院 | 06-16
会议改到周一了 | 06-16
看一下周五的安排 | 06-13
马上周五了，要交报告 | 06-13
下下個禮拜天 | 06-29
周五3点见 | 06-13
周五一起吃饭吧 | 06-13
二〇二四年十二月三十一日 | 2024-12-31
明年一月五号 | 2026-01-05
下个月15号 | 07-15
我20号要出差 | 06-20
大后天和前天 | 06-14 06-09
两周后 | 06-25
半个月后 | 06-26
三个月后 | 09-11
一个半小时以后 | 06-11
三个工作日内 | 06-16
明天的三天后 | 06-15
七月的第二个星期二 | 07-08
下周一到周三 | 06-16 06-18
7月1日至5日 | 07-01 07-05
今年中秋节 | 10-06
明年除夕 | 2026-02-16
民國113年5月1日 | 2024-05-01
6/20前提交 | 06-20
他说明天来 | 06-12
来週の水曜日 | 06-18
来週水曜 | 06-18
火曜日に監査の人が来ます。 | 06-17
火曜日に監査の人が来ました。 | 06-10
会議は月曜に延期になりました | 06-16
令和七年七月二十日 | 07-20
平成元年1月8日 | 1989-01-08
７月４日（金） | 07-04
7/4(金)に伺います | 07-04
来週の金曜日（6月20日） | 06-20
再来週の金曜 | 06-27
今度の土曜日 | 06-14
あさってと一昨日 | 06-13 06-09
来月の第2火曜日 | 07-08
来月1日 | 07-01
20日までに提出します | 06-20
3か月後 | 09-11
あと3日で締め切り | 06-14
明日の3日後 | 06-15
クリスマスの前日 | 12-24
正月の３０日 | 2026-01-30
今年の海の日 | 07-21
"""

NOT_DATES = """
I may go
We march on
She sat down in the sun
Option 2 may be better
They march 10 miles
We may first try it
It runs on 3.11 and v2.10.2024
Upgrade to Python 3.12.1
Add 1/2 cup, then cut it by 1/3
I'd rate it 7/10, and we won 3-1
We are on 24/7
ticket 2024-05-12 and #12/13
ping 10.1.2.2020
on the 3rd floor
for the first time
I run every Monday and Friday
I wrote it in 5 minutes
two days before the launch
February 30, 2025
the fifth Monday of July 2025
https://example.com/2024/05/12/post
April and June are my sisters
I plan to learn Rust someday
Good morning! Have a nice day
十分感谢
我住在3号楼
坐2号线
以后天天锻炼
目前天气不错
一周三次
每周五开会
完成了1/3
农历八月十六
康熙三年除夕
出发前一天收拾行李
3.11版本
1/2/2020
3日休みます
5日間
the Monday after the launch
我喜欢五月天
他是10号
三天打鱼两天晒网
一日中寝ていた
十分です
十分で足ります
3日間かかります
1日3回飲みます
毎週月曜日に走ります
会議の3日前
明日香さんと話す
四日市に住む
1/3に減った
"""


@pytest.mark.parametrize(("text", "expected"), table(DAYS))
def test_named_days(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize("text", NOT_DATES.strip().splitlines())
def test_no_date_is_invented(text):
    assert days(text) == ""


def test_prefer_decides_only_where_tense_is_silent():
    assert days("dentist Monday", prefer="past") == "06-09"
    assert days("dentist Monday", prefer="future") == "06-16"
    assert days("I will go Monday", prefer="past") == "06-16"


def test_yesterday_is_the_day_before_the_message():
    assert days("yesterday", WEDNESDAY.replace(year=2023, month=3, day=1)) == "2023-02-28"


def test_span_points_into_the_original_text():
    (found,) = find_dates("İ 締切は７月４日です", WEDNESDAY)
    assert (found.text, found.span) == ("７月４日", (5, 9))


def test_loose_days_are_marked_vague():
    assert [found.vague for found in find_dates("now, two years ago, 2 days ago", WEDNESDAY)] == [True, True, False]


PIECES = "May|Friday|next|in|the|31st|0|99|9999|2/29|years|days|ago|before|to| |\0|\ud800"
PIECES += "|月|日|年|周|下|十|半|の|後|前|曜|から"
TWO_DATES = "We met yesterday, and will ship next Friday."


@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=12),
    st.sampled_from(["", " "]),
    st.datetimes(),
)
@example([TWO_DATES], "", datetime.fromisoformat("2026-03-02"))
def test_any_text_gives_ordered_spans_of_itself(pieces, gap, said_at):
    text = gap.join(pieces)
    for found in (find_dates(text, said_at), find_periods(text, said_at)):
        assert text != TWO_DATES or len(found) == 2
        assert all(item.text == text[slice(*item.span)] != "" for item in found)
        assert [item.span for item in found] == sorted(item.span for item in found)
    assert all(period.start <= period.end for period in find_periods(text, said_at))
    deadline = find_deadline(text, said_at)
    assert deadline is None or deadline.date >= said_at.date()


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_a_date_written_in_full_reads_back(day):
    for text in (f"{day}", f"{day:%B %d, %Y}", f"{day:%d %b %Y}", f"{day.year}年{day.month}月{day.day}日"):
        assert [found.date for found in find_dates(text, WEDNESDAY)] == [day]
