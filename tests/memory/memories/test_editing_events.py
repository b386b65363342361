from decimal import Decimal

import pytest

from contexts.sessions.services import start_session
from memory.memories.models import Memory
from memory.memories.sharing import share_memory
from tests.contexts.evidence.helpers import ask
from tests.fixtures.events import VET, happened, occasions
from tests.fixtures.memories import remember
from tests.fixtures.people import api


def patch(actor, memory, **body):
    return api(actor).patch(f"/memories/{memory.id}", body)


def restore(actor, memory, **body):
    return api(actor).post(f"/memories/{memory.id}/restore", body)


def test_another_day_or_amount_is_another_event(owner):
    for on, pounds in ((1, 62), (1, 62), (1, None), (1, 15), (8, 62)):
        happened(owner, on, pounds)
    assert occasions() == [(1, 15), (1, 62), (8, 62)]


def test_an_event_cannot_be_moved_or_restored_onto_its_twin(owner):
    first, second = happened(owner, 1), happened(owner, 8)
    assert patch(owner, second, happened_on="2026-03-01").status_code == 409
    api(owner).delete(f"/memories/{first.id}")
    assert restore(owner, first).status_code == 200
    assert patch(owner, second, happened_on="2026-03-09").status_code == 200
    happened(owner, 8)
    assert restore(owner, second, version=1).status_code == 409
    assert occasions() == [(1, None), (8, None), (9, None)]


@pytest.mark.parametrize(
    "edit",
    [
        {"happened_on": "2026-03-02", "amount": {"value": 70, "unit": "EUR"}},
        {"text": "I took Biscuit to the vet on 3 March, for £70."},
        {"kind": "lesson"},
    ],
)
@pytest.mark.parametrize("is_given", [True, False])
def test_an_older_version_has_its_own_day_and_amount(owner, edit, is_given):
    event = happened(owner, 1, 62 if is_given else None, told=10)
    Memory.objects.update(amount=62, unit="GBP")  # As reading it does.
    assert patch(owner, event, **edit).status_code == 200
    back = restore(owner, event, version=1).json()
    assert (back["text"], back["kind"], back["severity"]) == (VET, "event", "")
    assert (back["happened_on"], back["amount"]) == ("2026-03-01", {"value": 62, "unit": "GBP"})


def test_rewording_keeps_the_day_and_a_given_amount_until_the_words_say_otherwise(owner):
    event = happened(owner, 9, 62, "Yesterday I took Biscit to the vet.", told=10)
    patch(owner, event, text=VET)
    assert occasions() == [(9, 62)]
    patch(owner, event, text="I took Biscuit to the vet on 3 March, for £70.")
    assert occasions(unread="all") == [(3, None)]


def test_a_day_that_no_export_could_carry_is_refused(owner):
    assert api(owner).post("/memories", {"text": VET, "happened_on": "0026-03-01"}).status_code == 400


def test_sharing_counts_each_occasion_once(owner, team):
    first, second = happened(owner, 1, 62), happened(owner, 8, 40)
    for event in (first, second, first):
        share_memory(owner, memory_id=event.id, space=team.id)
    assert occasions(space=team) == [(1, 62), (8, 40)]
    patch(owner, first, happened_on="2026-03-02", amount={"value": 65.5, "unit": "GBP"})
    share_memory(owner, memory_id=first.id, space=team.id)
    assert occasions(space=team) == [(2, Decimal("65.5")), (8, 40)]


def test_a_category_lists_its_latest_events_and_a_session_has_none(owner):
    happened(owner, 1, 62, told=10)
    happened(owner, 8, told=9)
    remember(owner, "The shop opens at nine.", kind="fact")
    summaries = {each["name"]: each["summary"] for each in api(owner).get("/categories").json()["results"]}
    assert summaries["events"] == f"- {VET} (2026-03-08)\n- {VET} (2026-03-01, 62 GBP)"
    text = start_session(owner).text
    assert ("nine" in text, "Biscuit" in text) == (True, False)


def test_evidence_gives_each_occasion_with_its_day(owner):
    happened(owner, 1, told=10)
    happened(owner, 8, told=10)
    hits = ask(owner, "Did I take Biscuit to the vet in Harrogate?")["hits"]
    assert sorted(hit["happened_on"] for hit in hits) == ["2026-03-01", "2026-03-08"]
