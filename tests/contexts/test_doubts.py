"""No context gives a doubted memory without the later words."""

import pytest
from django.urls import reverse

from contexts.curation.pins import pin_memory
from memory.identity.spaces.services import update_space
from memory.memories.categories.services import mute_category
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.notes.services import get_note, update_note
from reflection.dream.results import create_result
from tests.contexts.helpers import handed, recall, start
from tests.fixtures.changes import doubt, end, hear
from tests.fixtures.memories import remember
from tests.fixtures.people import api, pages

OLD, LATER = "I work at Acme.", "First day at <Globex> & co!"
WITH_WORDS = 'later words of 2026-03-05 may have changed this: "First day at &lt;Globex&gt; &amp; co!"]'
QUESTION = "Do I work at Acme?"


def every_context(actor, **body):
    context = handed(actor, "/context", query=QUESTION, conversation="day 1", **body)
    return [start(actor, **body)["text"], recall(actor, QUESTION, **body)["text"], context["text"]]


def lines_with(text, words):
    return [line for line in text.split("</history>")[-1].splitlines() if words in line]


@pytest.mark.parametrize("source", ["", "crm"], ids=["profile", "category"])
def test_the_later_words_stand_beside_it_with_both_dates(owner, source):
    doubt(hear(owner, OLD, 1, data_source=source), by=hear(owner, LATER, 5, status="pending"))
    for text in every_context(owner):
        assert WITH_WORDS in text and "2026-03-01" in text
        assert all(WITH_WORDS in line for line in lines_with(text, OLD))
    doubts = [item["doubted_by"] for item in recall(owner, QUESTION)["items"] if item["kind"] == "memory"]
    assert doubts == [{"quote": LATER, "at": "2026-03-05T12:00:00Z"}]


def test_a_tight_budget_never_parts_them(owner):
    old = hear(owner, f"{OLD} {'It makes anvils and rockets. ' * 6}", 1)
    doubt(old, by=hear(owner, LATER, 5, status="pending"))
    given = [
        line
        for tokens in range(30, 260, 23)
        for text in every_context(owner, max_tokens=tokens)
        for line in lines_with(text, OLD)
    ]
    assert given and all(WITH_WORDS in line for line in given)


@pytest.mark.parametrize("why", ["held", "muted"])
def test_words_that_are_held_or_muted_give_only_their_date(owner, why):
    old = hear(owner, OLD, 1)
    update_space(owner, space="personal", hold_for_review=why == "held")
    later = hear(owner, LATER, 5, kind="milestone")
    if why == "muted":
        mute_category(owner, category_id=later.category_id)
    doubt(old, by=later)
    for text in every_context(owner):
        assert "later words of 2026-03-05 may have changed this]" in text and "Globex" not in text
    assert "Globex" not in str(recall(owner, QUESTION))


def test_a_short_answer_is_given_with_its_question(owner):
    answer = hear(owner, "Yes", 5, question="Did you resign?", text="Did you resign? Yes", status="pending")
    doubt(hear(owner, OLD, 1), by=answer)
    assert '"Did you resign? Yes"' in start(owner)["text"]


def test_an_edited_dream_result_has_the_doubts_of_its_sources(owner):
    sources = [remember(owner, OLD, on=1), remember(owner, "My desk is on the third floor.", on=2)]
    with open_ledger(sources[0].space) as ledger:
        result = create_result(ledger, sources, " ".join(source.text for source in sources), {})
    update_memory(owner, memory_id=result.id, text="I work at Acme, on the third floor.")
    doubt(sources[0], by=hear(owner, LATER, 5, status="pending"))
    for text in every_context(owner):
        assert f"said 2026-03-01; {WITH_WORDS}" in text
    assert Memory.objects.filter(id=result.id).exists()
    assert [item["doubted_by"]["quote"] for item in recall(owner, QUESTION, kinds=["memory"])["items"]] == [LATER]


@pytest.mark.parametrize("is_held", [False, True])
def test_a_profile_line_has_the_later_words(owner, is_held):
    old = hear(owner, OLD, 1)
    assert api(owner).get("/profile").json()["explicit"][0]["doubted_by"] is None
    update_space(owner, space="personal", hold_for_review=is_held)
    doubt(old, by=hear(owner, LATER, 5, status="pending"))
    [line] = api(owner).get("/profile").json()["explicit"]
    assert line["doubted_by"] == {"quote": None if is_held else LATER, "at": "2026-03-05T12:00:00Z"}
    assert api(owner).patch(f"/profile/lines/{line['id']}", {"text": OLD}).json() == line
    assert "First day at &lt;Globex&gt;" in pages(owner).get(reverse("admin:profile")).text


def test_a_body_that_always_loads_has_the_later_words(owner):
    old = remember(owner, OLD, on=1)
    pin_memory(owner, memory_id=old.id, scope="personal")
    doubt(old, by=remember(owner, LATER, on=5))
    [note] = start(owner)["profile"]["always_load"]
    assert note["body"].endswith(f'later words of 2026-03-05 may have changed this: "{LATER}"]')


def test_a_pinned_copy_has_the_doubt_for_those_who_may_read_the_memory(owner, teammate, site_project):
    old, later = remember(owner, OLD, on=1), remember(owner, LATER, on=5)
    pin = pin_memory(owner, memory_id=old.id, scope=site_project.id)

    def pinned(actor):
        return start(actor, project=site_project.id)["text"].split("</project>")[0]

    for change in (doubt, end):
        change(old, by=later)
        assert WITH_WORDS in pinned(owner) and WITH_WORDS in recall(owner, QUESTION, kinds=["note"])["text"]
        assert OLD in pinned(teammate) and "later words" not in pinned(teammate)
    update_note(owner, note_id=pin.note, body="I am at Globex.", version=get_note(owner, note_id=pin.note).version)
    assert "later words" not in pinned(owner)
