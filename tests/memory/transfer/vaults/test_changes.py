"""A sync leaves doubts and merges as they are."""

from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.dream.results import create_result
from tests.fixtures.changes import doubt, hear
from tests.fixtures.memories import remember, texts


def test_a_doubt_changes_no_file_and_an_edit_in_the_file_lifts_it(desk):
    old = hear(desk.actor, "I work at Acme.", 1)
    desk.settle()
    answer = hear(desk.actor, "Yes", 5, question="Did you resign?", text="Did you resign? Yes", status="pending")
    doubt(old, by=answer)
    assert desk.settle() == []
    assert Memory.objects.get(id=old.id).doubted_by == answer
    desk.change("memory/facts.md", "I work at Acme.", "I work at Acme Labs.")
    desk.settle()
    assert Memory.objects.values_list("text", "doubted_by").get(id=old.id) == ("I work at Acme Labs.", None)


def test_a_result_with_the_words_of_a_source_is_one_line(desk):
    wordings = ["I like dark mode.", "I always prefer dark mode."]
    short, full = sources = [remember(desk.actor, text, kind="preference", category="screen") for text in wordings]
    desk.settle()
    with open_ledger(full.space) as ledger:
        result = create_result(ledger, sources, full.text, {short.id: full.id})
    desk.settle()
    assert (desk.read("memory/screen.md").count("dark mode"), result.distilled_from.count()) == (1, 2)
    desk.change("memory/screen.md", "dark mode.", "dark mode at night.")
    desk.settle()
    assert (texts(method="dream"), texts("trashed")) == (["I always prefer dark mode at night."], [])
