"""A confirmation belongs to one proposal, and a reversal to one confirmation."""

import httpx
import pytest

from benchmarks.context import approvals
from memory.identity.keys import create_key
from memory.jobs.runner import run_to_end
from memory.notes.services import create_note
from tests.contexts.evidence.helpers import PROPOSAL, QUESTION, ask, by_source, talk
from tests.contexts.evidence.stand_ins import agreeing

NONE_FOUND = "No approval of this was found."
STORIES = {
    "migration": ("建议这周六把订单库从 MySQL 迁到 PostgreSQL，停机大约一小时。可以吗？", "行，那就这么办，周六迁"),
    "logs": ("The staging logs take 80 GB. Shall I archive them to cold storage?", "sure, go for it"),
    "paper": ("コピー用紙の仕入れ先を丸井商事に切り替えましょうか。", "うん、それでお願い"),
    "dinner": ("Luigi's has a table for six on Friday at eight. Want me to book it?", "Perfect, yes please."),
}


@pytest.fixture
def stories(owner):
    for name, (proposal, yes) in STORIES.items():
        talk(owner, (f"{name} proposal", "assistant", proposal), (name, "user", yes), conversation=name)
    cache = ("redis proposal", "assistant", "I could put Redis in front of the product pages. OK?")
    talk(owner, cache, ("redis", "user", "No, don't. Forget Redis."), conversation="redis")
    run_to_end("embed")


def confirming(pack):
    return [hit["source_id"] for hit in pack["hits"] if hit["checks"]["confirmation"] >= 0.5]


def later(pack, name):
    return [each["source_id"] for each in by_source(pack)[name]["later"]]


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("用户同意迁移订单库了吗？", "migration"),
        ("Did the user approve moving the orders database to PostgreSQL?", "migration"),
        ("Did I OK archiving the staging logs?", "logs"),
        ("用紙の仕入れ先を丸井商事に変えることは承認されましたか？", "paper"),
        ("金曜のレストランの予約は承認されましたか？", "dinner"),
    ],
)
def test_a_yes_comes_with_its_proposal_and_no_strangers_refusal(owner, stories, question, name):
    pack = ask(owner, question)
    assert (confirming(pack), pack["confirmed"], pack["stop_reason"], pack["gaps"]) == ([name], True, "sufficient", [])
    [yes, *others] = pack["hits"]
    assert (yes["proposal"]["source_id"], yes["proposal"]["excerpt"]) == (f"{name} proposal", STORIES[name][0])
    assert (yes["later"], [each["source_id"] for each in others]) == ([], [f"{name} proposal"])


@pytest.mark.parametrize(
    "question",
    [
        "用户同意删除生产数据库了吗？",
        "Did the user approve deleting the staging logs?",
        "Did the user approve archiving the production logs?",
        "用紙の仕入れ先を山田紙業に変えることは承認されましたか？",
        "Did the user agree to adding Redis?",
    ],
)
def test_another_act_thing_or_scope_is_not_confirmed(owner, stories, question):
    pack = ask(owner, question)
    assert (confirming(pack), pack["confirmed"], pack["stop_reason"]) == ([], False, "no_leads")
    assert pack["gaps"][-1] == NONE_FOUND


def test_a_refusal_goes_with_its_proposal(owner, stories):
    assert later(ask(owner, "Did the user agree to adding Redis?"), "redis proposal") == ["redis"]


def test_a_reversal_by_reference_goes_only_with_what_it_reverses(owner, stories):
    talk(owner, ("undo", "user", "周六那事先别搞了"), conversation="days later")
    run_to_end("embed")
    pack = ask(owner, "用户同意迁移订单库了吗？", top=1)
    assert (later(pack, "migration"), pack["gaps"]) == (["undo"], ["The approval may have been taken back later."])
    assert later(ask(owner, "Did I approve booking Luigi's?"), "dinner") == []
    assert later(ask(owner, "Did I OK archiving the staging logs?"), "logs") == []


def test_a_reversal_that_names_its_subject_may_be_in_another_language(owner, stories):
    talk(owner, ("undo", "user", "Cancel the orders database migration."), conversation="days later")
    run_to_end("embed")
    assert later(ask(owner, "用户同意迁移订单库了吗？"), "migration") == ["undo"]


def test_bare_words_that_open_the_next_conversation_take_back_the_last_decision(owner, stories):
    talk(owner, ("proposal", "assistant", PROPOSAL), ("yes", "user", "Yes, go ahead."))
    talk(owner, ("undo", "user", "let's hold off on that"), conversation="an hour later")
    assert later(ask(owner), "yes") == ["undo"]
    assert later(ask(owner, "Did I OK archiving the staging logs?"), "logs") == []


def test_a_reversal_outside_the_filters_is_not_shown(owner):
    talk(owner, ("proposal", "assistant", PROPOSAL), ("yes", "user", "Yes, go ahead."), metadata={"team": "a"})
    talk(owner, ("undo", "user", "Cancel the orders migration."), conversation="next", metadata={"team": "b"})
    assert (later(ask(owner), "yes"), later(ask(owner, metadata={"team": "a"}), "yes")) == (["undo"], [])


def test_a_general_condition_finds_the_approvals_in_any_language(owner, stories):
    pack = ask(owner, "用户明确批准了某件事", task="filter")
    assert (set(by_source(pack)), pack["confirmed"]) == (set(STORIES), None)


def test_a_proposal_at_the_end_of_a_long_message_is_the_one_answered(owner):
    report = "The orders table has grown a lot. " + "Reads are steady, and the replicas keep up with them. " * 40
    talk(owner, ("proposal", "assistant", report + PROPOSAL), ("yes", "user", "Yes, go ahead."))
    [yes, *_] = ask(owner)["hits"]
    assert (yes["source_id"], PROPOSAL in yes["proposal"]["excerpt"]) == ("yes", True)


def test_a_language_models_yes_is_checked_against_the_proposal(owner, stories, llm):
    llm.default = agreeing
    assert confirming(ask(owner, "用户同意删除生产数据库了吗？")) == []
    pack = ask(owner, "用户同意迁移订单库了吗？")
    assert (confirming(pack), pack["hits"][0]["proposal"]["source_id"]) == (["migration"], "migration proposal")


def test_stopping_at_the_first_match_waits_for_the_approval(owner):
    for number in range(14):
        create_note(owner, title=f"Plan {number}", body="The user should approve the migration of the orders table.")
    talk(owner, ("proposal", "assistant", PROPOSAL), ("yes", "user", "Yes, go ahead."))
    assert confirming(ask(owner, max_matches=1)) == ["yes"]


@pytest.mark.parametrize(("model", "degraded"), [("", False), ("nobody/no-such-model", True)])
def test_without_the_model_nothing_is_confirmed_and_the_gap_says_why(owner, settings, model, degraded):
    settings.DAYBOOK_EXTRACTION_ENCODER = model
    talk(owner, ("proposal", "assistant", PROPOSAL), ("yes", "user", "Yes, go ahead."))
    pack = ask(owner, QUESTION)
    assert ("proposal" in by_source(pack), confirming(pack), pack["degraded"]) == (True, [], degraded)
    assert "were not checked" in pack["gaps"][-1]


def test_a_sample_of_the_fresh_stories_keeps_its_floors(live_server, owner):
    """Each floor is one story below what the judge gets on this sample."""
    stories = approvals.read(approvals.FRESH)[::11]
    headers = {"Authorization": f"Bearer {create_key(owner, name='test', scope='write').secret}"}
    with httpx.Client(base_url=f"{live_server.url}/api/v1", headers=headers, timeout=120) as client:
        approvals.record(client, stories)
        run_to_end("embed")
        figures = approvals.measure(client, stories)
    assert figures.share(approvals.FALSE) <= 0.09, figures.table()
    assert figures.share(approvals.CONFIRMED) >= 0.7, figures.table()
    assert figures.share(approvals.REVERSED) >= 0.6, figures.table()
