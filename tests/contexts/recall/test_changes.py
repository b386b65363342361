"""Recall follows a fact forward, looks back with `as_of`, and heeds people's edits."""

from datetime import timedelta
from xml.etree import ElementTree

import pytest

from memory.conversations.models import Round
from memory.identity.spaces.services import update_space
from memory.memories import rekeying, verdicts
from memory.memories.categories.services import mute_category
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.memories.services import create_memory, update_memory
from reflection.learning.unlearning import trash_learned
from reflection.review import accept_as_edited
from tests.contexts.helpers import handed, recall
from tests.fixtures.changes import doubt, end, hear
from tests.fixtures.memories import day, remember, texts

ACME, GLOBEX, INITECH = "I work at Acme.", "First day at Globex!", "Initech hired me."
BISCUIT, WAFFLES = "My dog is called Biscuit.", "My dog is called Waffles."
WORK, DOG = "Where do I work?", "What is my dog called?"


def read(actor, query, **body):
    """Returns the ids, best first, the memories' texts and the outdated turns."""
    reply = recall(actor, query, **body)
    root = ElementTree.fromstring(reply["text"] or "<recall/>")
    outdated = [turn.text for turn in root.iterfind(".//turn[@outdated='true']")]
    return [item["id"] for item in reply["items"]], [row.text for row in root.iter("memory")], outdated


@pytest.fixture
def jobs(owner):
    first, second, third = (hear(owner, text, on) for text, on in [(ACME, 1), (GLOBEX, 5), (INITECH, 9)])
    return end(first, by=second), end(second, by=third), third


def test_the_end_of_the_chain_comes_first_also_once_the_rounds_are_gone(owner, jobs):
    ids, memories, outdated = read(owner, WORK)
    assert (ids[0], memories, sorted(outdated)) == (str(jobs[2].id), [INITECH], [GLOBEX, ACME])
    Round.objects.all().delete()
    assert read(owner, WORK) == ([str(jobs[2].id)], [INITECH], [])
    assert INITECH in handed(owner, "/context", query=WORK)["text"]


def test_a_doubter_in_force_comes_first_even_if_it_is_doubted_in_turn(owner):
    old, later = remember(owner, ACME, on=1), remember(owner, GLOBEX, on=5)
    doubt(old, by=later)
    assert read(owner, WORK)[0] == [str(later.id), str(old.id)]
    doubt(later, by=old)
    assert set(read(owner, WORK)[0]) == {str(later.id), str(old.id)}


def test_filters_mutes_and_access_hold_for_a_successor(owner, outsider):
    old = remember(owner, ACME, on=1, category="Old")
    new = remember(owner, GLOBEX, on=5, data_source="crm", category="New")
    end(old, by=new)
    assert read(owner, WORK, data_source="shop")[1] == [GLOBEX]  # It holds wherever the old one did.
    with open_ledger(new.space) as ledger:
        ledger.change(new, "edit", data_source="crm")
    assert read(owner, WORK, data_source="crm")[1] == [GLOBEX]
    assert read(owner, WORK, data_source="shop")[1] == read(outsider, WORK)[1] == []
    mute_category(owner, category_id=new.category_id)
    assert read(owner, WORK)[1] == []


def test_as_of_gives_what_was_believed_then(owner, jobs):
    assert read(owner, WORK, as_of="2026-03-04")[1:] == ([ACME], [])
    assert read(owner, WORK, as_of="2026-03-05")[1:] == ([GLOBEX], [ACME])
    assert read(owner, WORK, as_of="2026-03-05T11:59:59Z")[1] == [ACME]
    assert read(owner, WORK, as_of="2026-02-28")[0] == []


def test_as_of_keeps_later_words_out_of_every_part_of_a_context(owner):
    doubt(hear(owner, ACME, 1), by=hear(owner, GLOBEX, 5))
    hear(owner, "I prefer tea.", 5, kind="preference")
    then, now = (
        handed(owner, "/context", query=WORK, conversation="day 5", as_of=as_of)["text"]
        for as_of in ("2026-03-04", "2026-03-05")
    )
    assert ACME in then and not any(words in then for words in ("Globex", "tea", "later words"))
    assert all(words in now for words in ("<history>", "tea", "later words"))
    assert "doubted" not in recall(owner, WORK, as_of="2026-03-04")["text"]


def test_as_of_tells_moments_within_a_second_apart(owner):
    create_memory(owner, text=ACME, at=day(1) + timedelta(milliseconds=500))
    assert read(owner, WORK, as_of="2026-03-01T12:00:00.2Z")[1] == []


def test_the_question_behind_an_answer_is_never_outdated_or_withheld(owner):
    question = "Which city do you live in?"
    answer = hear(owner, "Lisbon", 1, question=question, text="I live in Lisbon.")
    end(answer, by=remember(owner, "Porto suits me.", on=5))
    assert f"assistant: {question}" in recall(owner, "city live")["text"]
    verdicts.reject_memory(owner, memory_id=answer.id)
    text = recall(owner, "city live")["text"]
    assert f"assistant: {question}" in text and "Lisbon" not in text


def test_rejecting_one_answer_suppresses_neither_its_question_nor_its_word(owner):
    question = "Shall we use Postgres?"
    verdicts.reject_memory(owner, memory_id=hear(owner, "Yes", 1, question=question, text="We use Postgres.").id)
    assert hear(owner, "Yes", 2, question="Do you eat fish?", text="I eat fish.")
    assert hear(owner, "No, SQLite", 3, question=question, text="We use SQLite.")
    assert hear(owner, "Sure", 4, question=question, text="We use Postgres.") is None


@pytest.mark.parametrize("in_review", [False, True])
def test_an_edit_corrects_the_message_and_the_same_words_said_again(owner, in_review):
    dog = hear(owner, BISCUIT, 1, status="pending" if in_review else "accepted")
    (accept_as_edited if in_review else update_memory)(owner, memory_id=dog.id, text=WAFFLES)
    ids, *shown = read(owner, DOG)
    assert (ids[0], shown) == (str(dog.id), [[WAFFLES], [BISCUIT]])
    again = "my dog is called biscuit"
    assert hear(owner, again, 2, data_source="crm") is hear(owner, BISCUIT, 3, twin=Memory.objects.get()) is None
    assert hear(owner, f"As I said: {WAFFLES}", 4, text=WAFFLES) == dog
    assert (sorted(read(owner, DOG)[2]), texts()) == ([BISCUIT, BISCUIT, again], [WAFFLES])


def test_an_edit_is_undone_by_restoring_the_text_or_by_writing_it(owner):
    dog = hear(owner, BISCUIT, 1)
    update_memory(owner, memory_id=dog.id, text=WAFFLES)
    hear(owner, "my dog is called biscuit", 2)
    verdicts.restore_memory(owner, memory_id=dog.id, version=1)
    assert read(owner, DOG)[1:] == ([BISCUIT], [])
    assert remember(owner, WAFFLES).id != dog.id and WAFFLES in texts()


def test_an_edit_outlasts_new_keys_and_the_deletion_of_the_round_that_repeated_it(owner):
    dog = update_memory(owner, memory_id=hear(owner, BISCUIT, 1).id, text=WAFFLES)
    with open_ledger(dog.space) as ledger:
        rekeying._rekey(ledger, dog)
    assert hear(owner, BISCUIT, 2) is None
    trash_learned(owner, Round.objects.filter(at=day(2)))
    assert texts() == [WAFFLES]


@pytest.mark.parametrize("held", [False, True])
def test_a_rejected_statement_stays_out_when_it_is_said_again(owner, held):
    update_space(owner, space="personal", hold_for_review=held)
    verdicts.reject_memory(owner, memory_id=hear(owner, "I drink green tea at work.", 1).id)
    assert hear(owner, "At work I usually drink green tea", 2, data_source="crm") is None
    assert recall(owner, "green tea")["text"] == ""
