import pytest
from django.urls import reverse

from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.dream import services as dreams
from reflection.lifecycle.services import get_stages
from reflection.lifecycle.thresholds import set_thresholds
from tests.fixtures.events import happened
from tests.fixtures.people import api, pages
from tests.reflection.dream.helpers import FALCON, decide, dream, let_pass, results, stages, state


@pytest.fixture(autouse=True)
def no_judge(settings):
    """A judge could refuse a merge for reasons of its own."""
    settings.DAYBOOK_EXTRACTION_ENCODER = ""


def test_events_stay_in_full_and_take_no_place_in_the_budget(owner):
    set_thresholds(owner, space="personal", memory_budget=1, compress_min_count=1)
    events, [decision] = [happened(owner, on, 62) for on in (1, 2, 3)], decide(owner, FALCON[0])
    let_pass(1)
    assert (stages(decision), get_stages(owner).budget_used) == (["active"], 1)
    let_pass(2200)
    assert stages(decision, *events) == ["compressed", "active", "active", "active"]
    assert "takes no place in the budget" in pages(owner).get(reverse("admin:memory", args=[events[0].id])).text
    assert update_memory(owner, memory_id=decision.id, kind="event").stage == "active"


@pytest.mark.parametrize("start", [dreams.start_dream, dreams.tidy])
def test_dream_leaves_events_as_they_are(owner, start):
    for text in (*FALCON, FALCON[0]):
        happened(owner, 1 + Memory.objects.count(), text=text)
    let_pass(400)
    before = state()
    dream(owner, start)
    assert state() == before


def test_a_result_cannot_become_an_event_and_its_source_leaves_it_to_become_one(owner):
    first, *_others = decide(owner, *FALCON)
    dream(owner)
    assert api(owner).patch(f"/memories/{results().get().id}", {"kind": "event"}).status_code == 400
    event = update_memory(owner, memory_id=first.id, kind="event")
    assert (event.stage, event.distilled_into) == ("active", None)
    assert "posters" not in results().get().text
