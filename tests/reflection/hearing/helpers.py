from memory.jobs import runner
from tests.fixtures.conversations import say
from tests.fixtures.memories import day


def tell(actor, words, on, *, asked=None, **options):
    """Says the words in a conversation of their own on that day of March 2026, and reflects."""
    options |= {"conversation": f"day {on}", "at": day(on)}
    if asked:
        say(actor, "Hello.", asked, **options)
    recorded = say(actor, words, "Noted.", **options)
    runner.run_to_end("reflect")
    return recorded
