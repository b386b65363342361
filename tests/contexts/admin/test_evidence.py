from django.urls import reverse

from contexts.evidence.models import EvidenceRun
from memory.conversations.models import Message
from memory.memories.services import create_memory
from memory.notes.services import create_note
from tests.contexts.evidence.helpers import PROPOSAL, QUESTION, talk
from tests.contexts.evidence.stand_ins import agreeing
from tests.fixtures.people import pages


def page(actor, **data):
    return pages(actor).post(reverse("admin:evidence"), {"question": QUESTION, **data}, follow=True).text


def test_the_pack_links_each_hit_to_its_source(owner, teammate):
    talk(owner, ("a", "assistant", PROPOSAL), ("b", "user", "Yes, go ahead."), ("c", "user", "Scratch that <3"))
    note = create_note(owner, title="Orders", body="The orders table migration.")
    memory = create_memory(owner, text="The orders table migration is planned.")
    shown = page(owner, check="It concerns the orders table")
    assert [reverse("admin:message", args=[message.id]) in shown for message in Message.objects.all()] == [True] * 3
    assert reverse("admin:note", args=[note.id]) in shown
    assert reverse("admin:memory", args=[memory.id]) in shown
    for words in (
        "Explicit yes",
        "In answer to",
        "Said later",
        "Scratch that &lt;3",
        "Meets your check",
        "Not original words",
    ):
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


def test_results_have_an_address_that_spends_nothing(owner, llm):
    talk(owner, ("a", "assistant", PROPOSAL))
    llm.default = agreeing
    client = pages(owner)
    address = client.post(reverse("admin:evidence"), {"question": QUESTION}).url
    assert ["new cluster" in client.get(address).text for _ in range(4)] == [True] * 4
    assert (len(llm.requests), EvidenceRun.objects.get().rounds) == (1, 1)
    EvidenceRun.objects.all().delete()
    expired = client.get(address).text
    assert (QUESTION in expired, "new cluster" in expired) == (True, False)


def test_a_notes_hit_reads_as_on_search_and_opens_at_its_passage(owner):
    body = "Lunch is at noon, and the kitchen is upstairs.\n\n" * 60 + "# Plans\n\nWe **migrate** the orders table."
    note = create_note(owner, title="Handbook", body=body)
    link = f'href="{reverse("admin:note", args=[note.id])}#:~:text=We%20migrate%20the%20orders%20table."'
    for shown in (page(owner), pages(owner).get(reverse("admin:find"), {"q": "orders table migration"}).text):
        assert (link in shown, "<mark>orders</mark>" in shown, "**" in shown) == (True, True, False)
