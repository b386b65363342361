"""Events, entities and fields, through the real reader."""

from datetime import date

import pytest

from memory.conversations.models import Round
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.entities.models import Entity
from reflection.profile.models import FieldValue
from tests.fixtures.changes import hear
from tests.fixtures.memories import day, learn, texts
from tests.fixtures.people import api
from tests.reflection.hearing.helpers import tell


def fields(actor):
    return {name: field["value"] for name, field in api(actor).get("/profile").json()["fields"].items()}


def events(actor):
    found = api(actor).get("/memories?kind=event").json()["results"]
    return sorted((each["happened_on"], each["amount"] and each["amount"]["value"]) for each in found)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "I'm Dana Whitfield, the IT admin at Norvik Logistics.",
            {"name": "Dana Whitfield", "job": "IT admin", "employer": "Norvik Logistics"},
        ),
        ("我叫林晓，住在成都。", {"name": "林晓", "home": "成都"}),
        ("看護師をしています。札幌に住んでいます。", {"job": "看護師", "home": "札幌"}),
        ("My friend Rui works at Siemens.", {}),
    ],
)
def test_only_the_users_own_values_fill_fields(owner, words, expected):
    learn(owner, words, data_source="support")
    assert fields(owner) == expected
    assert bool(api(owner).get("/profile").json()["explicit"]) == bool(expected)


def test_a_field_has_its_latest_value_until_that_is_removed(owner):
    tell(owner, "I live in Leeds.", 1)
    tell(owner, "I live in Bristol now.", 9)
    assert fields(owner) == {"home": "Bristol"}
    assert api(owner).delete("/profile/fields/home").status_code == 204
    assert fields(owner) == {}


def test_custom_fields_and_categories_are_filled_and_handed_over(owner):
    update_space(
        owner,
        space=owner.user.personal_space_id,
        profile_fields=[
            {"name": "plan", "description": "The subscription that the customer is on", "examples": ["Free", "Pro"]},
            {"name": "seats", "description": "How many seats they pay for", "examples": []},
        ],
        categories=[{"name": "pets", "description": "The user's animals", "examples": []}],
    )
    learn(owner, "We are on the Team plan.", "We have 40 seats.", "My cat is diabetic.")
    assert (fields(owner)["plan"].split()[0], fields(owner)["seats"].split()[0]) == ("Team", "40")
    assert texts(category__name="pets") == ["My cat is diabetic."]
    assert "- plan: Team" in api(owner).post("/context", {"query": "Hello"}).json()["text"]


def test_alike_events_of_two_days_are_two_and_a_retelling_is_not_a_third(owner):
    tell(owner, "Took Biscuit to the vet today, £62.", 2)
    tell(owner, "Took Biscuit to the vet today, £62.", 9)
    tell(owner, "Yesterday I paid the vet £62 for Biscuit.", 10)
    assert events(owner) == [("2026-03-02", 62), ("2026-03-09", 62)]


def test_a_day_that_is_named_once_holds_for_both_events(owner):
    tell(owner, "Yesterday I ran 5 km, and I spent $12 on lunch.", 5)
    assert events(owner) == [("2026-03-04", 5), ("2026-03-04", 12)]


def test_an_outright_correction_replaces_the_amount(owner):
    tell(owner, "Paid the plumber £80 today.", 2)
    tell(owner, "Correction: the plumber was £90, not £80.", 3)
    assert events(owner) == [("2026-03-02", 90)]


def test_a_pronoun_is_given_its_name_and_the_round_its_names(owner):
    learn(owner, "Can you plan a dinner for my sister Orla?", "She is allergic to sesame.", conversation="c")
    assert "Orla — She is allergic to sesame." in texts()
    assert "Orla" in Round.objects.order_by("index").first().entities


def test_an_upgrade_fills_in_from_what_is_stored_and_changes_nothing_else(owner):
    tell(owner, "I live in Leeds. My sister Ana is a nurse.", 1)
    tell(owner, "Took the dog to the vet yesterday, £62.", 5)
    Memory.objects.filter(kind="event").delete()
    for rows in (Entity.objects.all(), FieldValue.objects.all()):
        rows.delete()
    Memory.objects.update(unread="all")
    Round.objects.update(read_for_events=False)
    before = list(Memory.objects.order_by("id").values_list("id", "version"))
    assert api(owner).get("/status").json()["pending"]

    runner.run_to_end("reflect")
    assert Memory.objects.get(kind="event").happened_on == date(2026, 3, 4)
    assert fields(owner) == {"home": "Leeds"}
    assert "Ana" in [each["name"] for each in api(owner).get("/entities").json()["results"]]
    assert list(Memory.objects.exclude(kind="event").order_by("id").values_list("id", "version")) == before


def test_the_same_price_at_that_garage_again_is_another_event(owner):
    tell(owner, "Filled up the car today, £60.", 1)
    tell(owner, "Filled up at that garage again today, £60.", 15)
    assert events(owner) == [("2026-03-01", 60), ("2026-03-15", 60)]


def test_a_correction_does_not_bring_back_words_that_were_edited_away(owner):
    tell(owner, "Paid the fertility clinic £80 today.", 2)
    update_memory(owner, memory_id=Memory.objects.get().id, text="Paid the clinic £80 today.")
    tell(owner, "Correction: the clinic was £90, not £80.", 3)
    assert events(owner) == [("2026-03-02", 90)]
    assert "fertility" not in str(api(owner).get("/memories").json())


def test_an_upgrade_keeps_no_event_that_the_user_asked_to_forget(owner):
    learn(owner, "Spent £200 at the clinic today.", "Please forget that I went to the clinic.")
    Memory.objects.all().delete()
    Round.objects.update(read_for_events=False)
    runner.run_to_end("reflect")
    assert (len(texts("trashed")), texts()) == (1, [])


@pytest.mark.parametrize("kind", ["fact", "milestone"])
def test_an_upgrade_makes_an_event_of_what_was_learned_as_another_kind(owner, kind):
    hear(owner, "Took Biscuit to the vet today, £62.", 2, kind=kind)
    Round.objects.update(reflected_at=day(2))
    runner.run_to_end("reflect")
    assert (events(owner), Memory.objects.count()) == ([("2026-03-02", 62)], 1)
