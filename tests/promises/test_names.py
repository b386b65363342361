import re

import pytest

from tests.promises.names import RELEASED, ROOT, breaks, current, settings

BEFORE = ["daybook x", "daybook x #1!", "daybook x --flag"]


def test_every_released_name_still_works():
    assert list(breaks(RELEASED.read_text().splitlines(), current())) == []


@pytest.mark.parametrize(
    ("now", "problems"),
    [
        (BEFORE[:2], ["daybook x --flag is gone"]),
        ([*BEFORE[:2], "daybook x --flag!"], ["daybook x --flag is newly required"]),
        ([*BEFORE, "daybook x #2!"], ["daybook x #2 is newly required"]),
        (["daybook x", "daybook x #1", "daybook x --flag", "daybook x --new", "daybook y", "daybook y #1!"], []),
    ],
)
def test_only_a_breaking_change_is_noticed(now, problems):
    assert list(breaks(BEFORE, now)) == problems


def test_every_setting_is_in_the_manual():
    manual = " ".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert settings() - set(re.findall(r"\w+", manual)) == set()
