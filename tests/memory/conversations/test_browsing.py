from memory.conversations.browsing import list_conversations_by_activity
from tests.fixtures.conversations import say
from tests.fixtures.memories import day


def test_conversations_sort_by_their_latest_words_whenever_those_were_stored(owner):
    for conversation, number in [("a", 9), ("a", 1), ("b", 5), ("c", 2)]:
        say(owner, f"Day {number}?", conversation=conversation, at=day(number))
    listed = [(thread.conversation, thread.last_activity) for thread in list_conversations_by_activity(owner)]
    assert listed == [("a", day(9)), ("b", day(5)), ("c", day(2))]
