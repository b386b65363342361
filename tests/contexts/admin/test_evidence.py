from django.urls import reverse

from contexts.evidence.models import EvidenceRun
from memory.conversations.models import Message
from memory.memories.services import create_memory
from memory.notes.services import create_note
from tests.contexts.evidence.helpers import PROPOSAL, QUESTION, talk
from tests.fixtures.people import pages


def page(actor, **data):
    return pages(actor).post(reverse("admin:evidence"), {"question": QUESTION, **data}).content.decode()


def test_the_pack_links_each_hit_to_its_source(owner, teammate):
    talk(owner, ("a", "assistant", PROPOSAL), ("b", "user", "Yes, go ahead."), ("c", "user", "Scratch that <3"))
    note = create_note(owner, title="Orders", body="The orders table migration.")
    memory = create_memory(owner, text="The orders table migration is planned.")
    shown = page(owner, check="It concerns the orders table")
    assert [reverse("admin:message", args=[message.id]) in shown for message in Message.objects.all()] == [True] * 3
    assert reverse("admin:note", args=[note.id]) in shown
    assert reverse("admin:memory", args=[memory.id]) in shown
    for words in ("Explicit yes", "Said later", "Scratch that &lt;3", "Meets your check", "Not original words"):
        assert words in shown
    assert "Nothing matched within the scope searched." in page(teammate)


def test_a_plan_and_a_refusal_start_no_run(owner):
    assert "Passages to judge" in page(owner, plan="")
    assert "May not be before since." in page(owner, since="2026-02-01", until="2026-01-01")
    assert not EvidenceRun.objects.exists()


def test_a_failure_does_not_read_as_no_match(owner, llm):
    talk(owner, ("a", "assistant", PROPOSAL))
    llm.default = 500
    shown = page(owner)
    assert "may still exist" in shown
    assert "Nothing matched" not in shown
