from datetime import UTC, date, datetime

import pytest

from memory.language.stretches import Stretch, asked_stretch

TODAY, JUNE = date(2026, 9, 16), date(2026, 6, 1)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What changed since June?", Stretch(JUNE, TODAY)),
        ("六月以来有什么变化？", Stretch(JUNE, TODAY)),
        ("6月から何が変わった？", Stretch(JUNE, TODAY)),
        ("What did I spend in June?", Stretch(JUNE, date(2026, 6, 30))),
        ("6月から7月までの食費は？", Stretch(JUNE, date(2026, 7, 31))),
        ("What did I spend before June?", Stretch(date.min, date(2026, 5, 31))),
        ("What did I spend up to June?", Stretch(date.min, date(2026, 6, 30))),
        ("What did I spend after June?", Stretch(date(2026, 7, 1), TODAY)),
        ("What did I spend?", None),
    ],
)
def test_a_stretch_may_be_open_at_one_end(question, expected):
    assert asked_stretch(question, datetime(2026, 9, 16, 9, tzinfo=UTC), prefer="past") == expected
