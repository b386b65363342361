import json
from datetime import timedelta

import pytest
from django.utils import timezone

from memory.conversations.models import Round, Thread
from memory.conversations.services import set_outcome
from memory.core.errors import Unavailable
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.jobs.definitions import Run
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.memories.sharing import start_sharing
from memory.memories.verdicts import keep_memory
from reflection.extraction.services import extract_built_in
from reflection.learning import tasks
from reflection.learning.tasks import count_owed
from reflection.signals.models import Signal
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn, remember, texts
from tests.fixtures.people import agent, api
from tests.reflection.learning.helpers import import_lines

KYOTO, OSAKA = "I live in Kyoto.", "I moved to Osaka."
DECISION, PREFERENCE = "We decided to use PostgreSQL for the database.", "I prefer short reports."


def finding(quote, text=None, kind="fact", confidence=0.9, **more):
    claim = {"kind": kind, "text": text or quote, "quote": quote, "message": 0, "confidence": confidence, **more}
    return {"memories": [claim], "signals": []}


def test_a_live_conversation_is_due_once_it_ends_or_goes_quiet(owner):
    say(owner, KYOTO, conversation="a")
    say(owner, PREFERENCE, conversation="b")
    assert (tasks.spaces_due(False), count_owed(owner)) == ([], 0)
    client = agent(owner)
    assert client.post("/conversations/end", {"conversation": "none"}).json() == {"rounds": 0}
    assert client.post("/conversations/end", {"conversation": "a"}).json() == {"rounds": 1}
    assert count_owed(owner) == 1
    runner.run_slice("reflect", owner.user.personal_space_id, forced=False)
    assert (texts(), count_owed(owner)) == ([KYOTO], 0)
    Thread.objects.update(written_at=timezone.now() - timedelta(minutes=6))
    runner.run_slice("reflect", owner.user.personal_space_id, forced=False)
    assert texts() == [KYOTO, PREFERENCE]


def test_a_conversation_that_never_goes_quiet_is_due_in_the_end(owner):
    say(owner, KYOTO)
    Round.objects.update(created_at=timezone.now() - timedelta(hours=2))
    assert count_owed(owner) == 1


def test_only_what_is_not_about_the_person_inherits_source_and_project(owner):
    project = create_project(owner, path="site")
    learn(owner, DECISION, PREFERENCE, KYOTO, data_source="editor", project=project.id, metadata={"ticket": 7})
    assert texts(data_source="editor", project=project, metadata={"ticket": 7}) == [DECISION]
    assert texts(data_source="", project=None, metadata={"ticket": 7}) == [KYOTO, PREFERENCE]
    source = Memory.objects.get(text=KYOTO).sources.get()
    assert (source.quote, source.message.content, source.at) == (KYOTO, KYOTO, source.message.at)


def test_reflecting_twice_strengthens_nothing_but_saying_it_twice_does(owner):
    learn(owner, PREFERENCE, PREFERENCE)
    Round.objects.update(reflected_at=None)
    runner.run_to_end("reflect")
    assert Memory.objects.get().times_said == Memory.objects.get().sources.count() == 2


def test_a_data_source_narrows_or_turns_off_learning(owner):
    client = agent(owner)
    client.put("/learning-rules", {"data_source": "bot", "learn_kinds": ["fact", "decision"]})
    off = client.put("/learning-rules", {"data_source": "off", "learn_kinds": []}).json()
    update_space(owner, space="personal", learn_kinds=["decision", "preference"])
    learn(owner, DECISION, PREFERENCE, KYOTO, data_source="bot")
    learn(owner, PREFERENCE, "The lease runs out on 15 March.", data_source="off")
    assert (texts(), Signal.objects.count()) == ([DECISION], 0)
    assert client.delete(f"/learning-rules/{off['id']}").status_code == 204
    assert [rule["data_source"] for rule in client.get("/learning-rules").json()["results"]] == ["bot"]


def test_an_import_is_about_its_speakers_and_only_mine_is_own(owner):
    deadline = "The lease runs out on 15 March."
    lines = [("Ann", KYOTO), ("Bo", KYOTO), ("Bo", OSAKA), ("Ann", deadline), ("Bo", deadline)]
    import_lines(owner, [{"speaker": name, "content": text} for name, text in lines], me="Ann")
    assert (texts(speaker="Ann", own=True), texts(speaker="Bo", own=False)) == ([KYOTO], [OSAKA])
    assert Signal.objects.get().sources.get().message.speaker == "Ann"


def test_an_error_takes_back_what_was_learned_until_it_is_restored(owner):
    learn(owner, KYOTO, PREFERENCE)
    failed = learn(owner, f"{OSAKA} {PREFERENCE}")
    osaka = keep_memory(owner, memory_id=Memory.objects.get(text=OSAKA).id)
    set_outcome(owner, round_id=failed.id, outcome="error")
    assert texts(times_said=1) == [KYOTO, PREFERENCE]
    set_outcome(owner, round_id=failed.id, outcome="success")
    runner.run_to_end("reflect")
    assert (texts(id=osaka.id, kept=True, times_said=1), texts(times_said=2)) == ([OSAKA], [PREFERENCE])
    assert len(texts()) == 2


def test_an_error_also_takes_back_what_a_rule_shared(owner, team):
    project = create_project(owner, space="team", path="site")
    start_sharing(owner, project=project.id)
    failed = learn(owner, DECISION, project=project.id)
    for outcome, shared in (("success", [DECISION]), ("error", []), ("success", [DECISION])):
        set_outcome(owner, round_id=failed.id, outcome=outcome)
        assert texts(space=team) == shared


def test_clearing_can_erase_what_was_learned_only_there(owner):
    learn(owner, KYOTO, PREFERENCE, data_source="other")
    recorded = learn(owner, OSAKA, PREFERENCE, data_source="bot")
    api(owner).delete(f"/chat/sessions/{recorded.session_id}/memory?learned=true")
    learn(owner, OSAKA)
    assert sorted(Memory.objects.values_list("text", "status", "times_said")) == [
        (KYOTO, "accepted", 1),
        (PREFERENCE, "accepted", 1),
    ]


def test_cleanup_reflects_first_without_the_model(owner, llm):
    say(owner, KYOTO, at=timezone.now() - timedelta(days=31))
    llm.default = 500
    runner.run_to_end("cleanup")
    assert not Round.objects.exists()
    assert Memory.objects.get(method="builtin").sources.get().quote == KYOTO


def test_the_work_waits_while_the_model_is_down(owner, llm):
    llm.default = 500
    with pytest.raises(Unavailable):
        learn(owner, KYOTO)
    assert (len(llm.requests), Memory.objects.count()) == (3, 0)
    llm.default = finding(KYOTO)
    runner.run_to_end("reflect")
    assert texts(method="llm") == [KYOTO]


def test_a_batch_that_the_model_keeps_failing_on_is_read_without_it(owner, llm):
    say(owner, KYOTO)
    llm.default = "Not JSON."
    for _turn in range(3):
        with pytest.raises(Unavailable):
            runner.run_to_end("reflect")
    runner.run_to_end("reflect")
    assert texts(method="builtin") == [KYOTO]


def test_the_model_is_told_the_purpose_and_may_name_a_correction(owner, llm):
    old, new = "Invoices go out by post.", "Invoices go out through the portal from here on."
    remember(owner, old, on=1)
    agent(owner).put("/learning-rules", {"data_source": "unknown", "purpose": "Billing"})
    llm.default = finding(new, supersedes=0)
    learn(owner, new)
    asked = json.loads(llm.requests[0].text)
    assert (asked["purpose"], asked["known"][0]["text"]) == ("Billing", old)
    assert (texts(), texts("superseded")) == ([new], [old])


def test_a_doubtful_memory_waits_and_a_grave_lesson_is_severe(owner, llm):
    lesson = "Skipping the restore test caused a day-long outage."
    llm.default = finding(lesson, kind="lesson", confidence=0.5)
    learn(owner, lesson)
    memory = Memory.objects.get(status="pending", severity="high")
    assert update_memory(owner, memory_id=memory.id, severity="normal").severity == "normal"


def test_a_round_marked_as_an_error_during_extraction_teaches_nothing(owner, monkeypatch):
    recorded = say(owner, KYOTO)

    def overtaken(messages, brief):
        set_outcome(owner, round_id=recorded.id, outcome="error")
        return extract_built_in(messages, brief)

    monkeypatch.setattr("reflection.extraction.services.extract_built_in", overtaken)
    runner.run_to_end("reflect")
    assert not Memory.objects.exists()


def test_earlier_rounds_are_context_and_are_not_read_again(owner, llm):
    llm.default = finding(KYOTO)
    learn(owner, KYOTO, "Let's role-play.")
    learn(owner, "I live in a castle.", f"Stop the role-play. {PREFERENCE}")
    asked = [each["text"] for each in json.loads(llm.requests[-1].text)["messages"] if each["role"] == "user"]
    assert asked == [f"Stop the role-play. {PREFERENCE}"]


def test_more_rounds_and_conversations_than_one_query_takes_are_all_read(owner, monkeypatch):
    monkeypatch.setattr("reflection.learning.reflecting.BATCH_ROUNDS", 2)
    monkeypatch.setattr("reflection.learning.reflecting.THREADS_AT_ONCE", 2)
    for conversation in "aaaabbbc":
        say(owner, PREFERENCE, conversation=conversation)
    assert runner.run_to_end("reflect")["rounds"] == Memory.objects.get().times_said == 8


def test_a_turn_that_learns_nothing_takes_few_queries(owner, django_assert_max_num_queries):
    learn(owner, "Hello.")
    say(owner, "Thanks.")
    run = Run(str(owner.user.personal_space_id), forced=True)
    with django_assert_max_num_queries(18):
        tasks.reflect(run)
    assert run.counts == {"rounds": 1}
