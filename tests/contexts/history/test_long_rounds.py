from xml.etree import ElementTree

import pytest

from tests.contexts.helpers import handed, memory
from tests.fixtures.conversations import say

LONG = ["Sales were 4,200 tins. " + "Then more was said. " * 2000, "销量是4200罐。" + "后来又说了很多。" * 2000]


def shown(reply):
    rounds = ElementTree.fromstring(f"<root>{reply['text']}</root>").iter("memory-round")
    return [(int(each.get("index")), bool(each.get("summary"))) for each in rounds]


@pytest.mark.parametrize("answer", LONG, ids=["en", "zh"])
@pytest.mark.parametrize("place", [2, 3])
def test_a_long_round_comes_as_its_summary_before_any_is_stored(owner, answer, place):
    for index in (1, 2, 3):
        say(owner, f"Question {index}?", answer if index == place else "Short.")
    history, turn = handed(owner, "/history"), handed(owner, "/context", query="volcano")
    assert shown(history) == shown(turn) == [(index, index == place) for index in (1, 2, 3)]
    assert "200" in history["text"]
    assert [history[name] for name in ("rounds", "shortened", "dropped", "too_long")] == [3, 1, 0, 0]


def test_a_round_that_fits_only_alone_hides_no_older_one(owner):
    say(owner, "First?")
    say(owner, "Second?", "Then more was said. " * 100)
    alone = handed(owner, "/history")["tokens"] - 30
    say(owner, "Third?")
    assert shown(handed(owner, "/history", max_tokens=alone)) == [(1, False), (2, True), (3, False)]


def test_a_round_whose_summary_is_too_long_as_well_is_passed_over_and_counted(owner):
    say(owner, "First?", "Short.")
    say(owner, "Second?", " ".join(f"Shop {number} sold {number * 7} tins." for number in range(900)))
    history = handed(owner, "/history", max_tokens=90)
    assert (shown(history), history["dropped"], history["too_long"]) == ([(1, False)], 1, 1)
    turn = handed(owner, "/context", query="volcano", max_tokens=100)
    assert (shown(turn), turn["left_out"]["rounds"], turn["truncated"]) == ([(1, False)], 1, True)


def test_a_last_round_that_would_fill_a_turns_budget_leaves_room_for_the_rest(owner):
    memory(owner, "The kiln is electric.")
    say(owner, "First?")
    say(owner, "Second?", "Then more was said. " * 185)
    turn = handed(owner, "/context", query="kiln", max_tokens=1000)
    assert (shown(turn), "electric" in turn["text"]) == ([(1, False), (2, True)], True)
