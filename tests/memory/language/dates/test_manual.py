from memory.language.dates import find_deadline, find_periods
from tests.docs.checks import ROOT
from tests.memory.language.dates.test_find_dates import WEDNESDAY, table


def as_in_the_manual(text):
    periods, due = find_periods(text, WEDNESDAY), find_deadline(text, WEDNESDAY)
    days = [str(each.start) if each.start == each.end else f"{each.start} to {each.end}" for each in periods]
    return text, ", ".join(days) or "none", str(due.date) if due else "none"


def test_the_examples_of_the_manual():
    section = (ROOT / "docs/dates.md").read_text("utf-8").partition("## Examples")[2].partition("\n## ")[0]
    examples = [row[1:-1] for row in table(section) if len(row) > 1][2:]
    assert f"said on {WEDNESDAY:%A %d %B %Y}" in section
    assert examples == [as_in_the_manual(text) for text, _days, _due in examples] != []
