import pytest

from contexts.recall.services import recall
from contexts.sessions.services import start_session
from memory.ai.llm.errors import Outage
from memory.core.errors import Conflict
from memory.identity.spaces.members import change_role
from memory.identity.spaces.projects import create_project
from memory.index.models import Passage
from memory.jobs import runner
from memory.jobs.definitions import jobs
from memory.memories import verdicts
from memory.memories.models import Memory, MemoryChange
from memory.memories.services import mark_recalled, update_memory
from memory.memories.sharing import share_memory
from memory.search.services import search
from reflection.dream import erasing, services
from reflection.dream.models import Dream, DreamChange
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import agent, api, pages
from tests.reflection.dream.helpers import FALCON, decide, dream, let_pass, results, stages, state

MERGED = (
    "For the Falcon launch we decided: to print 300 posters; not to invite the press; to hire Marta Quill as the host."
)


def test_a_run_through_the_api(owner):
    sources = decide(owner, *FALCON)
    client = agent(owner)
    started = client.post("/dreams", {})
    assert (started.status_code, started.json()["status"], started.json()["changes"]) == (202, "queued", [])
    assert client.get("/status").json()["pending"] >= 1
    runner.run_to_end("consolidate")

    run = client.get(f"/dreams/{started.json()['id']}").json()
    [change] = run["changes"]
    assert (run["status"], change["text"], change["method"]) == ("done", MERGED, "builtin")
    assert [source["text"] for source in change["sources"]] == list(FALCON)
    result = client.get(f"/memories/{change['result']}").json()
    assert (result["stage"], result["kind"]) == ("recent", "decision")
    assert {source["quote"] for source in result["sources"]} == set(FALCON)
    assert set(result["distilled_from"]) == {str(source.id) for source in sources}
    assert stages(*sources) == ["compressed"] * 3
    assert client.get("/dreams").json()["results"] == [run]

    session = start_session(owner).text
    assert MERGED in session
    assert session.count("Falcon") == 1
    assert [item.text for item in recall(owner, query="Falcon posters").items] == [MERGED]
    assert sources[0].id in [hit.id for hit in search(owner, query="Falcon posters")]


def test_a_session_does_not_say_a_merged_preference_twice(owner):
    decide(owner, "I like my reports in tables.", "I like my reports short.", kind="preference")
    dream(owner)
    session = start_session(owner).text
    assert (session.count("reports"), "in tables; short" in session) == (1, True)


def test_a_merge_brings_nothing_faded_back_to_sessions(owner):
    decide(owner, *FALCON[:2])
    let_pass(100)
    decide(owner, FALCON[2], "For the Falcon launch we decided to serve tea.")
    before = start_session(owner)
    result = dream(owner).changes[0].result
    after = start_session(owner)
    assert (result.stage, result.distilled_from.count(), "300 posters" in result.text) == ("recent", 4, True)
    assert "decided to: hire Marta Quill as the host; serve tea." in after.text
    assert ("posters" in after.text, after.tokens < before.tokens) == (False, True)

    verdicts.trash_memory(owner, memory_id=Memory.objects.get(text=FALCON[2]).id)
    session = start_session(owner).text
    assert [word in session for word in ("tea", "Quill", "posters")] == [True, False, False]


@pytest.mark.parametrize("use", ["recall", "edit"])
def test_a_result_of_the_archive_stays_out_of_sessions_until_it_is_used(owner, use):
    decide(owner, *FALCON)
    let_pass(100)
    result = dream(owner).changes[0].result
    assert (result.stage, "Falcon" in start_session(owner).text) == ("recent", False)
    if use == "recall":
        assert [item.text for item in recall(owner, query="Falcon posters").items] == [MERGED]
        runner.run_to_end("revive")
    else:
        update_memory(owner, memory_id=result.id, text="Falcon: 300 posters, no press, Marta hosts.")
    assert "300 posters" in start_session(owner).text


def test_compressed_memories_join_a_group_but_start_none(owner):
    sources = decide(owner, *FALCON[:2])
    Memory.objects.update(stage="compressed")
    assert dream(owner).changes == []
    sources += decide(owner, FALCON[2])
    assert set(dream(owner).changes[0].result.distilled_from.all()) == set(sources)


def test_a_merge_changes_no_rank_in_search(owner):
    decide(owner, *FALCON, "We decided to hire a van for the posters.")

    def found(limit):
        return [(hit.id, hit.score) for hit in search(owner, query="Falcon posters host", limit=limit)]

    before = found(4)
    result = dream(owner).changes[0].result
    assert (found(4), found(5)) == (before, [*before, (result.id, before[-1][1])])


def test_an_edited_result_ranks_by_its_own_words(owner):
    decide(owner, *FALCON)
    result = dream(owner).changes[0].result
    update_memory(owner, memory_id=result.id, text="Falcon: 300 glossy posters, no press, Marta hosts.")
    assert search(owner, query="Falcon glossy posters", limit=1)[0].id == result.id


def test_a_dry_run_and_a_second_run_change_nothing(owner):
    decide(owner, *FALCON, "We decided to repaint the kitchen.")
    before = state()
    trial = dream(owner, dry_run=True)
    assert ([change.text for change in trial.changes], state()) == ([MERGED], before)
    with pytest.raises(Conflict):
        services.undo_dream(owner, dream_id=trial.id)
    runner.run_to_end("dream")
    after = state()
    assert (results().count(), dream(owner).changes, state()) == (1, [], after)


def test_undo_restores_the_earlier_state_exactly(owner):
    decide(owner, FALCON[0], "We decided to repaint the kitchen.")
    let_pass(60)
    decide(owner, FALCON[1])
    let_pass(40)
    decide(owner, FALCON[2])
    before, index = state(), sorted(Passage.objects.values_list("memory", "text"))
    run = dream(owner, services.tidy)
    assert [change.action for change in run.changes] == ["merge", "compress"]
    for _twice in range(2):
        undone = api(owner).post(f"/dreams/{run.id}/undo").json()
        assert (undone["status"], state()) == ("done", before)
    assert sorted(Passage.objects.values_list("memory", "text")) == index


def test_protected_memories_are_left_alone(owner):
    kept, recalled, _free = decide(owner, *FALCON)
    verdicts.keep_memory(owner, memory_id=kept.id)
    mark_recalled([recalled.id])
    decide(owner, "Falcon went live.", "Falcon won a prize.", kind="milestone")
    decide(owner, "Falcon has 3 stages.", "Falcon is written in Go.", kind="fact")
    decide(owner, "Falcon needs backups.", "Falcon needs alerts.", kind="lesson", severity="high")
    assert dream(owner).changes == []


def test_nothing_is_mixed(owner, teammate, team):
    project = create_project(owner, space=team.id, path="launch")
    places = [{}, {"data_source": "crm"}, {"project": project.id}, {"category": "other"}, {"metadata": {"shop": 1}}]
    places += [{"speaker": name, "own": False} for name in ("Mei", "Ken")] + [{"space": "team"}]
    for place, plan in zip(
        places, ["flags", "cake", "music", "lights", "chairs", "maps", "badges", "tents"], strict=True
    ):
        decide(owner, f"The Falcon launch needs {plan}.", **place)
    decide(teammate, "The Falcon launch needs ushers.", space="team")
    decide(owner, "Falcon 发布会需要鲜花。")
    runner.run_to_end("dream")
    assert not results().exists()


def test_a_relative_day_keeps_the_date_on_which_it_was_said(owner):
    remember(owner, "I will send Marta the draft tomorrow.", on=2, kind="commitment")
    remember(owner, "I will send Marta the invoice.", on=20, kind="commitment")
    assert dream(owner).changes[0].text == "I will send Marta: the draft tomorrow (2026-03-02); the invoice."


def test_the_schedule_takes_only_the_archive_of_an_idle_space(owner):
    old = decide(owner, *FALCON[:2])
    let_pass(100)
    [new] = decide(owner, FALCON[2])
    assert list(jobs["dream"].due(False)) == []
    let_pass(1)
    assert list(jobs["dream"].due(False)) == [new.space_id]
    runner.run_slice("dream", new.space_id, forced=False)
    runner.run_to_end("consolidate")
    assert (stages(*old, new), list(jobs["dream"].due(False))) == (["compressed", "compressed", "active"], [])

    services.undo_dream(owner, dream_id=Dream.objects.get().id)
    Dream.objects.create(space=new.space, trigger="schedule")
    runner.run_to_end("consolidate")
    assert stages(*old) == ["archived"] * 2


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ({"text": MERGED.replace("300 ", "")}, "numbers"),
        ({"text": MERGED.replace("not to", "to")}, "negations"),
        ({"text": "Falcon 发布会：印 300 张海报，不邀请媒体，请 Marta Quill 担任主持人。"}, "language"),
        ({"text": ""}, "content"),
        ("garbage", "reply"),
    ],
)
def test_a_lossy_model_is_refused(owner, llm, reply, fault):
    decide(owner, *FALCON)
    let_pass(100)
    before, llm.default = state(), reply
    run = dream(owner)
    assert (run.status, run.changes, [each.fault for each in run.refusals], state()) == ("done", [], [fault], before)


def test_the_work_waits_for_a_model_that_is_down(owner, llm):
    sources = decide(owner, *FALCON)
    let_pass(100)
    llm.default = 500
    with pytest.raises(Outage):
        dream(owner)
    assert stages(*sources) == ["dream"] * 3
    written = MERGED.replace("For the Falcon launch we", "Falcon launch, we")
    llm.default = {"text": written}
    runner.run_to_end("consolidate")
    assert (results().get().text, DreamChange.objects.get().method) == (written, "llm")


def test_a_correction_leaves_no_old_claim_in_a_result(owner):
    decide(owner, "The Falcon launch is on Friday.", "The Falcon launch needs 40 chairs.", "The Falcon launch is free.")
    dream(owner)
    assert "Friday" in results().get().text
    decide(owner, "The Falcon launch moved to Monday.")
    assert results().get().text == "The Falcon launch: needs 40 chairs; is free."
    decide(owner, "The Falcon launch needs 60 chairs.")
    assert not results().exists()
    assert len(texts(stage="active")) == 3


@pytest.mark.parametrize("act", ["restate", "restore", "keep", "edit", "move", "trash"])
def test_a_source_that_someone_touches_leaves_its_result(owner, act):
    source, *_rest = decide(owner, *FALCON)
    dream(owner)
    {
        "restate": lambda: decide(owner, FALCON[0]),
        "restore": lambda: verdicts.restore_memory(owner, memory_id=source.id),
        "keep": lambda: verdicts.keep_memory(owner, memory_id=source.id),
        "edit": lambda: update_memory(owner, memory_id=source.id, text="We will print flyers."),
        "move": lambda: update_memory(owner, memory_id=source.id, category="secret"),
        "trash": lambda: verdicts.trash_memory(owner, memory_id=source.id),
    }[act]()
    source.refresh_from_db()
    assert (source.stage, source.distilled_into) == ("active", None)
    assert results().get().text == MERGED.replace("to print 300 posters; ", "")


@pytest.mark.parametrize(("act", "status"), [(verdicts.trash_memory, "trashed"), (verdicts.reject_memory, "rejected")])
def test_a_verdict_on_a_result_holds_for_its_sources(owner, team, act, status):
    decide(owner, *FALCON)
    result = dream(owner).changes[0].result
    with pytest.raises(Conflict):
        share_memory(owner, memory_id=result.id, space="team")
    act(owner, memory_id=result.id)
    assert texts(status) == sorted([MERGED, *FALCON])
    verdicts.restore_memory(owner, memory_id=result.id)
    update_memory(owner, memory_id=result.id, category="launch")
    assert texts(category__name="launch") == sorted([MERGED, *FALCON])
    assert result.distilled_from.count() == 3


def test_an_edited_result_is_never_overwritten(owner):
    sources = decide(owner, *FALCON)
    run = dream(owner)
    update_memory(owner, memory_id=results().get().id, text="Falcon: 300 posters, no press, Marta hosts.")
    verdicts.trash_memory(owner, memory_id=sources[0].id)
    assert texts("pending") == ["Falcon: 300 posters, no press, Marta hosts."]
    assert stages(*sources[1:]) == ["active"] * 2
    services.undo_dream(owner, dream_id=run.id)
    assert results().get().status == "trashed"


@pytest.mark.parametrize("left_earlier", [False, True])
def test_an_erased_source_is_in_no_result_history_or_log(owner, left_earlier):
    source = decide(owner, *FALCON)[2]
    dream(owner, dry_run=True)
    run = dream(owner)
    if left_earlier:
        verdicts.trash_memory(owner, memory_id=source.id)
    erasing.forget(source.space, [source.id])
    source.delete()
    assert results().get().text == MERGED.replace("; to hire Marta Quill as the host", "")
    if left_earlier:
        services.undo_dream(owner, dream_id=run.id)
    for model in (Memory, MemoryChange, DreamChange, Passage):
        assert "Quill" not in str(list(model.objects.values()))


def test_who_may_dream(owner, teammate, outsider, team):
    change_role(owner, space="team", username="teammate", role="reader")
    run = dream(owner, space="team")
    for actor, read, write in ((teammate, 200, 403), (outsider, 404, 404)):
        assert api(actor).get(f"/dreams/{run.id}").status_code == read
        assert api(actor).post(f"/dreams/{run.id}/undo").status_code == write
        assert api(actor).post("/tidy", {"space": "team"}).status_code == write
    assert agent(owner, "read").post("/dreams", {}).status_code == 403


def test_tidy_and_undo_from_the_pages(owner):
    source, *_rest = decide(owner, *FALCON)
    client = pages(owner)
    address = client.post("/admin/dreams/start/", {"trigger": "tidy"}).url
    assert "hx-trigger" in client.get(address).text
    runner.run_to_end("consolidate")
    shown = client.get(address).text
    assert all(text in shown for text in (MERGED, *FALCON))
    assert address in client.get("/admin/dreams/").text
    assert MERGED in client.get(f"/admin/memory/memory/{source.id}/").text
    client.post(f"{address}undo/")
    assert not results().exists()
