from datetime import UTC, datetime

import pytest

from reflection.extraction.screening import due_date
from reflection.signals.sameness import is_same, read

SAID = datetime(2026, 3, 2, 9, tzinfo=UTC)


def mention(text, said_at=SAID):
    return read(text, due=due_date(text, said_at), said_at=said_at)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The lease runs out on 15 March.", "Don't forget, our office lease expires on March 15."),
        ("The tax report is due on Friday.", "The tax report deadline has moved to 20 March."),
        ("The supplier may ship late.", "The supplier may still ship late."),
        ("预算报告周五之前要交。", "预算报告的截止日期改到3月20日了。"),
        ("見積書の締め切りは金曜日です。", "見積書の締め切りが3月20日に変更になりました。"),
    ],
)
def test_the_same_thing(first, second):
    assert is_same(mention(first), mention(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The tax report is due on Friday.", "The sales report is due on Friday."),
        ("The quarterly report for Acme is due on Friday.", "The quarterly report for Globex is due on Friday."),
        ("Invoice 123 is due on 10 March.", "Invoice 124 is due on 10 March."),
        ("The report is due on Friday.", "The tax report is due on 20 March."),
        ("预算报告周五之前要交。", "销售报告周五之前要交。"),
        ("見積書の締め切りは金曜日です。", "請求書の締め切りは金曜日です。"),
    ],
)
def test_different_things(first, second):
    assert not is_same(mention(first), mention(second))


def test_what_comes_round_again_is_new():
    later = datetime(2026, 4, 1, tzinfo=UTC)
    assert not is_same(mention("The rent is due on 5 March."), mention("The rent is due on 5 April.", later))
