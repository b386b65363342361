from datetime import date
from itertools import islice

import pytest

from memory.language.dates import find_repeat, find_span
from memory.language.dates.recurrence import parse
from tests.memory.language.dates.test_find_dates import WEDNESDAY, table

# All are said on Wednesday 11 June 2025.
APPOINTMENTS = """
I have Spanish classes every Tuesday. | WEEKLY;BYDAY=TU | 06-17
I swim on Tuesdays and Thursdays | WEEKLY;BYDAY=TU,TH | 06-12
Choir is on Wednesday evenings | WEEKLY;BYDAY=WE | 06-11
Gym every Mon, Wed and Fri | WEEKLY;BYDAY=MO,WE,FR | 06-11
Every Tuesday at 6 and every Friday at 7 I row | WEEKLY;BYDAY=TU,FR | 06-13
Therapy is every other Tuesday | WEEKLY;INTERVAL=2;BYDAY=TU | 06-17
We meet every two weeks on Monday | WEEKLY;INTERVAL=2;BYDAY=MO | 06-16
I have a biweekly sync on Mondays | WEEKLY;INTERVAL=2;BYDAY=MO | 06-16
Every other week starting next Friday | WEEKLY;INTERVAL=2;BYDAY=FR | 06-20
Every other Tuesday, next on 24 June | WEEKLY;INTERVAL=2;BYDAY=TU | 06-24
Rent is due on the 1st of each month | MONTHLY;BYMONTHDAY=1 | 07-01
I'm paid monthly on the 15th | MONTHLY;BYMONTHDAY=15 | 06-15
Payday is the 1st and 15th of every month | MONTHLY;BYMONTHDAY=1,15 | 06-15
Invoices go out at the end of every month | MONTHLY;BYMONTHDAY=-1 | 06-30
Payroll runs on the last working day of each month | MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1 | 06-30
Book club is the last Friday of the month | MONTHLY;BYDAY=-1FR | 06-27
We meet every first and third Monday | MONTHLY;BYDAY=1MO,3MO | 06-16
We visit her every year on 4 May | YEARLY;BYMONTH=5;BYMONTHDAY=4 | 05-04
Pottery every Tuesday until March | WEEKLY;BYDAY=TU;UNTIL=20260331 | 06-17
Physio every Tuesday for six weeks | WEEKLY;BYDAY=TU;UNTIL=20250728 | 06-17
Physio every Tuesday for 3 sessions | WEEKLY;BYDAY=TU;UNTIL=20250701 | 06-17
Yoga on Mondays from 1 July to 31 August | WEEKLY;BYDAY=MO;UNTIL=20250831 | 07-07
I've had lessons every Tuesday for six years | WEEKLY;BYDAY=TU | 06-17
Don't forget the bins every Thursday | WEEKLY;BYDAY=TH | 06-12
Class is on Thursdays now | WEEKLY;BYDAY=TH | 06-12
Class moved from Tuesdays to Thursdays | WEEKLY;BYDAY=TH | 06-12
I used to swim on Mondays, but now I go on Fridays | WEEKLY;BYDAY=FR | 06-13
我每周二上西班牙语课 | WEEKLY;BYDAY=TU | 06-17
每週二和週四游泳 | WEEKLY;BYDAY=TU,TH | 06-12
每周一三五健身 | WEEKLY;BYDAY=MO,WE,FR | 06-11
每周二三点开会 | WEEKLY;BYDAY=TU | 06-17
隔周周五开会 | WEEKLY;INTERVAL=2;BYDAY=FR | 06-13
每月5号交房租 | MONTHLY;BYMONTHDAY=5 | 07-05
每个月最后一个周五聚餐 | MONTHLY;BYDAY=-1FR | 06-27
每年5月4日去扫墓 | YEARLY;BYMONTH=5;BYMONTHDAY=4 | 05-04
从下周开始每周四上课，一直到8月底 | WEEKLY;BYDAY=TH;UNTIL=20250831 | 06-19
每周二做理疗，为期六周 | WEEKLY;BYDAY=TU;UNTIL=20250728 | 06-17
课从每周二改到每周四了 | WEEKLY;BYDAY=TH | 06-12
毎週火曜にスペイン語のレッスンがあります | WEEKLY;BYDAY=TU | 06-17
毎週火曜日と木曜日はジムに通っています | WEEKLY;BYDAY=TU,TH | 06-12
毎週月水金はジム | WEEKLY;BYDAY=MO,WE,FR | 06-11
第2土曜は読書会です | MONTHLY;BYDAY=2SA | 06-14
毎月第1・第3月曜は資源ごみ | MONTHLY;BYDAY=1MO,3MO | 06-16
隔週の金曜に1on1があります | WEEKLY;INTERVAL=2;BYDAY=FR | 06-13
毎月25日に家賃を払わないといけない | MONTHLY;BYMONTHDAY=25 | 06-25
毎年5月4日に帰省します | YEARLY;BYMONTH=5;BYMONTHDAY=4 | 05-04
3月まで毎週火曜に通います | WEEKLY;BYDAY=TU;UNTIL=20260331 | 06-17
来週から6週間、毎週木曜にリハビリ | WEEKLY;BYDAY=TH;UNTIL=20250730 | 06-19
"""
ROUTINES = """
Remind me to stretch every day | DAILY | 06-11
Water the fern every 3 days | DAILY;INTERVAL=3 | 06-11
The cleaner comes every other week | WEEKLY;INTERVAL=2;BYDAY=WE | 06-11
Standup is at 9 on weekdays | WEEKLY;BYDAY=MO,TU,WE,TH,FR | 06-11
I work every Monday to Friday | WEEKLY;BYDAY=MO,TU,WE,TH,FR | 06-11
每天吃药 | DAILY | 06-11
每周一次瑜伽 | WEEKLY;BYDAY=WE | 06-11
每周一到周五上班 | WEEKLY;BYDAY=MO,TU,WE,TH,FR | 06-11
隔周打扫 | WEEKLY;INTERVAL=2;BYDAY=WE | 06-11
1日1回薬を飲む | DAILY | 06-11
隔週で掃除します | WEEKLY;INTERVAL=2;BYDAY=WE | 06-11
平日は毎朝走ります | WEEKLY;BYDAY=MO,TU,WE,TH,FR | 06-11
"""
SPANS = """
Lisbon from February 3 to February 10 | 2026-02-03 | 2026-02-10
Lisbon 3–10 Feb | 2026-02-03 | 2026-02-10
The trip moved to March 3-10 | 2026-03-03 | 2026-03-10
The fair is July 3-5 | 2025-07-03 | 2025-07-05
I'm away from 30 December to 2 January | 2025-12-30 | 2026-01-02
I'm in Rome from June 9 to June 14 | 2025-06-09 | 2025-06-14
I'm off for a week from Monday | 2025-06-16 | 2025-06-22
I'm going to Porto on 3 July for two nights | 2025-07-03 | 2025-07-05
I'm away until Friday | 2025-06-11 | 2025-06-13
I'm away for the next three days | 2025-06-11 | 2025-06-13
I fly to Oslo on 1 July and stay until Friday | 2025-07-01 | 2025-07-04
2月3日到10日去里斯本 | 2026-02-03 | 2026-02-10
7月3号至5号出差 | 2025-07-03 | 2025-07-05
我出差到周五 | 2025-06-11 | 2025-06-13
从下周一开始休假一周 | 2025-06-16 | 2025-06-22
2月3日から10日までリスボンに行きます | 2026-02-03 | 2026-02-10
金曜まで出張です | 2025-06-11 | 2025-06-13
月曜から1週間休みます | 2025-06-16 | 2025-06-22
7月3日から2泊3日で京都 | 2025-07-03 | 2025-07-05
"""


@pytest.mark.parametrize(
    ("text", "rule", "first", "is_appointment"),
    [(*row, True) for row in table(APPOINTMENTS)] + [(*row, False) for row in table(ROUTINES)],
)
def test_a_repeat(text, rule, first, is_appointment):
    repeat = find_repeat(text, WEDNESDAY)
    assert (repeat.rule, f"{repeat.first:%m-%d}", repeat.holds) == (f"FREQ={rule}", first, True)
    assert (repeat.is_appointment, str(parse(repeat.rule))) == (is_appointment, repeat.rule)


@pytest.mark.parametrize(
    "text",
    [
        "I used to have Spanish every Tuesday",
        "I don't swim on Mondays anymore",
        "I had piano every Friday as a kid",
        "I quit my class on Tuesdays",
        "I hate Mondays",
        "The weekly report is due on Friday",
        "See you on Tuesday",
        "The last Friday of July suits me",
        "Every year on 30 February",
        "我以前每周二上课",
        "每周二的课不上了",
        "我每周三次健身",
        "毎週火曜に通っていた",
        "毎週火曜のレッスンはやめました",
        "来月の第2土曜に行きます",
        "毎日新聞を読んだ",
        "5月1回目の会議",
    ],
)
def test_no_repeat_that_holds(text):
    repeat = find_repeat(text, WEDNESDAY)
    assert not (repeat and (repeat.holds or repeat.is_appointment))


@pytest.mark.parametrize(("text", "first", "last"), table(SPANS))
def test_a_span(text, first, last):
    span = find_span(text, WEDNESDAY)
    assert (str(span.start), str(span.end)) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "The review moved from 16 June to 20 June",
        "I have until Friday to file",
        "It won't be out until Friday",
        "My passport is valid until 3 March",
        "The call is scheduled for a week from Monday",
        "Renew it on Friday for a year",
        "I was in Rome from 2 June to 6 June",
        "The call is on Friday from 3 to 5",
        "会议从周四改到周五",
        "周五之前交报告",
        "会議は木曜から金曜に変更になりました",
        "金曜までに提出します",
    ],
)
def test_no_span(text):
    assert find_span(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    "rule",
    [
        "",
        "tuesdays",
        "FREQ=HOURLY",
        "FREQ=DAILY;BYHOUR=3",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=DAILY;COUNT=999999",
        "FREQ=DAILY;INTERVAL=7;BYDAY=TU",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=WEEKLY;BYDAY=2TU",
        "FREQ=WEEKLY;UNTIL=20251399",
        "FREQ=WEEKLY\nDTSTART:20250101",
    ],
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(ValueError):
        parse(rule)


@pytest.mark.parametrize(
    "rule", ["DAILY;INTERVAL=3", "WEEKLY;INTERVAL=2;BYDAY=MO,SU", "MONTHLY;INTERVAL=5", "YEARLY;INTERVAL=3"]
)
def test_skipping_ahead_keeps_the_phase(rule):
    start, since = date(2001, 3, 15), date(2025, 6, 11)
    series = parse(f"FREQ={rule}").starting(start)
    walked = (day for day in series.occurrences(start, start) if day >= since)
    assert list(islice(series.occurrences(start, since), 5)) == list(islice(walked, 5))
