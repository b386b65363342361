import re

import pytest
from django.core.management import CommandError, call_command

from tests.promises.names import RELEASED, breaks, documented, existing, manual, settings

BEFORE = ["daybook x", "daybook x #1!", "daybook x --flag"]


def test_every_released_name_still_works():
    assert list(breaks(RELEASED.read_text().splitlines(), existing())) == []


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
    assert settings() - set(re.findall(r"\w+", " ".join(manual()))) == set()


def test_only_what_the_manual_shows_as_code_is_promised():
    pages = ["Run `daybook x --flag`, not y or --other. `send`", "```\nfrom daybook_client import A\nA().ask(n=1)\n```"]
    shown = [*BEFORE, "daybook_client.A.__init__", "daybook_client.A.ask #1:text!", "daybook_client.A.ask n"]
    hidden = ["daybook x --other", "daybook y", "daybook y #1!", "daybook_client.A.send", "daybook_client.A.ask m"]
    assert documented(shown + hidden, pages) == shown


def test_daybook_run_takes_the_jobs_that_the_manual_shows_and_no_other():
    taken = {line.split()[-1] for line in existing() if line.startswith("daybook run #1 ")}
    assert taken == set(re.findall(r"daybook\s+run\s+([a-z-]+)", " ".join(manual())))
    with pytest.raises(CommandError, match="invalid choice"):
        call_command("run", "housekeeping")
