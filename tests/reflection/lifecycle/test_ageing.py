import pytest

from contexts.recall.services import recall
from contexts.sessions.services import start_session
from memory.jobs import runner
from memory.memories import verdicts
from memory.memories.services import update_memory
from memory.search.services import search
from reflection.lifecycle.thresholds import set_thresholds
from tests.fixtures.people import agent, api, pages
from tests.reflection.dream.helpers import decide, let_pass, stages

SUMMARY = "We store the invoices in a cellar because it is dry."
TEXT = f"By the way, w{SUMMARY[1:]}"
KEY_SUMMARY = "We store invoices in cellar."


def seen(owner):
    found = [[hit.text for hit in search(owner, query="invoices", unasked=unasked)] for unasked in (True, False)]
    return [text for text in (TEXT, SUMMARY, KEY_SUMMARY) if text in start_session(owner).text], *found


@pytest.fixture
def memory(owner):
    set_thresholds(owner, space="personal", compress_min_count=1)
    return decide(owner, TEXT)[0]


def test_age_ends_preloading_and_hides_nothing_from_a_question(owner, memory):
    for days, stage, expected in (
        (29, "active", ([TEXT], [TEXT], [TEXT])),
        (1, "recent", ([SUMMARY], [TEXT], [TEXT])),
        (60, "archived", ([], [TEXT], [TEXT])),
        (90, "compressed", ([], [TEXT], [TEXT])),
        (900, "compressed", ([], [TEXT], [TEXT])),
    ):
        let_pass(days)
        assert (stages(memory), seen(owner)) == ([stage], expected)
    assert api(owner).post(f"/memories/{memory.id}/restore").json()["stage"] == "active"
    let_pass(1)
    assert seen(owner) == ([TEXT], [TEXT], [TEXT])


def test_an_old_import_does_not_fade_overnight(owner):
    [memory] = decide(owner, TEXT, on=1)
    let_pass(1)
    assert stages(memory) == ["active"]


@pytest.mark.parametrize("use", ["recall", "restate", "keep"])
def test_use_brings_a_memory_back(owner, memory, use):
    let_pass(200)
    assert stages(memory) == ["compressed"]
    if use == "recall":
        assert TEXT in recall(owner, query="where do we store invoices").text
        runner.run_to_end("revive")
    elif use == "restate":
        decide(owner, TEXT)
    else:
        assert verdicts.keep_memory(owner, memory_id=memory.id).stage == "active"
    assert seen(owner) == ([TEXT], [TEXT], [TEXT])


def test_an_edit_drops_the_old_summary_and_an_earlier_version_restores(owner, memory):
    let_pass(40)
    update_memory(owner, memory_id=memory.id, text="We shred the invoices.")
    assert "cellar" not in start_session(owner).text
    assert api(owner).post(f"/memories/{memory.id}/restore", {"version": 1}).json()["text"] == TEXT


def test_thresholds(owner, teammate, outsider, team):
    address = "/spaces/team/thresholds"
    assert api(owner).patch(address, {"memory_budget": 1}).json()["memory_budget"] == 1
    for wrong in ({"memory_budget": 0}, {"archive_after_days": 5}, {"protected_confidence": 2}, {"budget": 1}):
        refusal = api(owner).patch(address, wrong)
        assert (refusal.status_code, list(refusal.json()["details"])) == (400, list(wrong))
    others = (api(teammate), agent(owner), api(outsider))
    assert [client.patch(address, {}).status_code for client in others] == [403, 403, 404]
    decide(owner, TEXT, "We repaint the kitchen.", space="team")
    let_pass(0)
    counted = api(teammate).get("/spaces/team/stages").json()
    assert (counted["budget_used"], counted["counts"]["compressed"]) == (1, 1)
    assert api(owner).patch(address, {"memory_budget": None}).json()["memory_budget"] == 5000


def test_pages(owner, memory):
    client = pages(owner)
    client.post("/admin/lifecycle/personal/thresholds/", {"memory_budget": 77})
    assert "1 of 77" in client.get("/admin/lifecycle/").text
    assert "Recent, from" in client.get(f"/admin/memory/memory/{memory.id}/").text
    verdicts.keep_memory(owner, memory_id=memory.id)
    assert "Someone chose to keep it" in client.get(f"/admin/memory/memory/{memory.id}/").text
    assert api(owner).get(f"/memories/{memory.id}/outlook").json()["protection"] == "kept"
