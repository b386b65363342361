from dataclasses import replace

import pytest

from memory.conversations.services import set_outcome
from memory.erasure.services import erase_memory
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.memories.models import Category, Memory
from memory.memories.verdicts import accept_memory, end_memory, reject_memory, restore_memory, trash_memory
from reflection.reader.model import Reader
from tests.fixtures.changes import doubt
from tests.fixtures.memories import day, remember, texts
from tests.fixtures.people import agent
from tests.reflection.hearing.helpers import tell
from tests.reflection.learning.helpers import import_lines

COFFEE, STOPPED = "I drink coffee every morning.", "I stopped drinking coffee."
DOCTOR, NEW_DOCTOR = "My doctor is Dr. Patel.", "My doctor is now Dr. Kim."


@pytest.fixture
def unsure(monkeypatch):
    judge = Reader.judge
    monkeypatch.setattr(Reader, "judge", lambda *args: replace(judge(*args), ends=0.4, done=0, moved=0, same=0))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (COFFEE, STOPPED),
        (DOCTOR, NEW_DOCTOR),
        ("My son Leo is 4.", "Actually, Leo is 5, not 4."),
        ("We use Figma for design.", "We switched from Figma to Sketch."),
        ("I live in Manchester.", "We moved to London yesterday."),
        ("我们团队一共十二个人。", "团队扩大到20人了。"),
        ("毎朝ジョギングをしています。", "膝を痛めて、走るのはやめました。"),
    ],
)
def test_a_change_ends_the_old_memory_and_becomes_one(owner, earlier, later):
    tell(owner, earlier, 1)
    tell(owner, later, 5)
    old, new = Memory.objects.order_by("at")
    assert (old.status, old.superseded_by, old.ended_at) == ("superseded", new, day(5))
    assert (new.status, new.sources.get().quote) == ("accepted", later)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (DOCTOR, "My sister's doctor is now Dr. Kim."),
        (COFFEE, "I'm thinking about giving up coffee one day."),
        ("I like coffee.", "I like tea."),
        ("I live in Brooklyn.", "I live in New York."),
        ("我住在杭州。", "我姐搬到成都了。"),
    ],
)
def test_a_look_alike_ends_nothing(owner, earlier, later):
    memory = remember(owner, earlier, 1)
    tell(owner, later, 5)
    memory.refresh_from_db()
    assert memory.status == "accepted"


def test_it_is_the_time_said_that_decides(owner):
    tell(owner, NEW_DOCTOR, 5)
    tell(owner, DOCTOR, 1)
    assert (texts(), texts("superseded")) == ([NEW_DOCTOR], [DOCTOR])


def test_a_written_memory_is_heard_too_and_counts_as_pending_until_then(owner):
    client = agent(owner)
    for text in ("Is on the Pro plan.", "Downgraded to the free plan."):
        client.post("/memories", {"text": text})
    runner.run_to_end("embed")
    assert client.get("/status").json()["pending"] == 2
    runner.run_to_end("reflect")
    assert (texts(), client.get("/status").json()["pending"]) == (["Downgraded to the free plan."], 0)


def test_what_was_stored_before_the_judge_is_only_doubted(owner):
    old, new = remember(owner, "I drive a Corolla.", 1), remember(owner, "Sold the Corolla, I have no car now.", 2)
    Memory.objects.update(unheard="old")
    runner.run_to_end("reflect")
    old.refresh_from_db()
    assert (old.status, old.doubted_by) == ("accepted", new)


@pytest.mark.parametrize("is_written", [False, True])
def test_one_fact_of_a_sentence_ends_alone(owner, is_written):
    (remember if is_written else tell)(owner, "I live in Kyoto and I have a dog called Momo.", 1)
    tell(owner, "I moved to Osaka.", 5)
    assert texts() == ["I have a dog called Momo.", "I moved to Osaka."]
    dog = Memory.objects.get(text__startswith="I have")
    assert (dog.at, dog.sources.get().quote) == (day(1), "I have a dog called Momo.")


def test_an_unsure_judge_doubts_and_saying_it_again_settles_that(owner, unsure):
    memory = remember(owner, DOCTOR, 1)
    tell(owner, NEW_DOCTOR, 5)
    shown = agent(owner).get(f"/memories/{memory.id}").json()
    assert (shown["status"], shown["doubted_by"]["quote"]) == ("accepted", NEW_DOCTOR)
    remember(owner, DOCTOR, 9)
    assert agent(owner).get(f"/memories/{memory.id}").json()["doubted_by"] is None


@pytest.mark.parametrize("remove", [trash_memory, reject_memory, erase_memory])
def test_a_doubt_goes_with_its_words(owner, unsure, remove):
    memory = remember(owner, DOCTOR, 1)
    tell(owner, NEW_DOCTOR, 5)
    remove(owner, memory_id=Memory.objects.get(doubts=memory).id)
    memory.refresh_from_db()
    assert (memory.doubted_by, memory.doubt) == (None, 0)


def test_a_change_that_waits_for_review_doubts_until_it_is_accepted(owner):
    memory = remember(owner, DOCTOR, 1)
    update_space(owner, space=owner.user.personal_space_id, hold_for_review=True)
    tell(owner, NEW_DOCTOR, 5)
    memory.refresh_from_db()
    assert (memory.status, memory.doubted_by.status) == ("accepted", "pending")
    accept_memory(owner, memory_id=memory.doubted_by_id)
    assert texts() == [NEW_DOCTOR]


def test_what_a_person_restored_is_not_ended_again(owner):
    memory = remember(owner, DOCTOR, 1)
    tell(owner, NEW_DOCTOR, 5)
    restore_memory(owner, memory_id=memory.id)
    tell(owner, NEW_DOCTOR, 6)
    assert texts() == [DOCTOR, NEW_DOCTOR]


def test_a_round_that_was_an_error_ends_nothing_until_it_is_restored(owner):
    remember(owner, DOCTOR, 1)
    recorded = tell(owner, NEW_DOCTOR, 5)
    set_outcome(owner, round_id=recorded.id, outcome="error")
    assert texts() == [DOCTOR]
    set_outcome(owner, round_id=recorded.id, outcome="success")
    runner.run_to_end("reflect")
    assert texts() == [NEW_DOCTOR]


def test_only_what_people_say_of_themselves_is_corrected_across_sources(owner):
    remember(owner, DOCTOR, 1, data_source="clinic")
    remember(owner, "The report goes out on Mondays.", 1, data_source="clinic", kind="decision")
    tell(owner, f"{NEW_DOCTOR} The report goes out on Thursdays now.", 5, data_source="chat")
    assert texts("superseded") == [DOCTOR]
    assert Memory.objects.get(text=NEW_DOCTOR).data_source == ""


def test_one_user_ends_nothing_of_another(owner, teammate):
    remember(teammate, DOCTOR, 1)
    tell(owner, NEW_DOCTOR, 5)
    assert texts() == [DOCTOR, NEW_DOCTOR]


def test_other_words_for_the_same_strengthen_it(owner):
    tell(owner, "I prefer dark mode.", 1)
    tell(owner, "Dark mode is what I like best.", 5)
    assert list(Memory.objects.values_list("text", "times_said")) == [("I prefer dark mode.", 2)]


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        ("My friend Sam is getting divorced.", "Forget what I said about Sam."),
        ("我朋友小李在办离婚。", "把我说的小李的事忘掉吧。"),
        ("同僚の森さんは転職活動中です。", "森さんの話は忘れてください。"),
    ],
)
def test_what_the_user_asks_to_forget_goes_to_the_trash(owner, fact, words):
    remember(owner, fact, 1), remember(owner, COFFEE, 1)
    tell(owner, words, 5)
    assert (texts(), texts("trashed")) == ([COFFEE], [fact])


def test_forget_that_means_the_message_before(owner):
    tell(owner, COFFEE, 1)
    tell(owner, DOCTOR, 1)
    tell(owner, "Actually, forget that.", 1)
    assert (texts(), texts("trashed")) == ([COFFEE], [DOCTOR])


def test_a_person_who_ends_a_doubted_memory_keeps_its_other_facts(owner):
    whole = remember(owner, "I live in Kyoto and I have a dog called Momo.", 1)
    later = remember(owner, "Settling into our Osaka flat.", 5)
    Memory.objects.update(unheard="")
    end_memory(owner, memory_id=doubt(whole, by=later).id)
    runner.run_to_end("reflect")
    assert texts() == ["I have a dog called Momo.", later.text]


def test_erasing_a_part_erases_the_memory_that_it_was_taken_from(owner):
    remember(owner, "I live in Kyoto and I have a dog called Momo.", 1)
    tell(owner, "I moved to Osaka.", 5)
    erase_memory(owner, memory_id=Memory.objects.get(text__startswith="I have").id)
    assert list(Memory.objects.values_list("text", flat=True)) == ["I moved to Osaka."]


def test_news_of_a_muted_matter_is_muted_too(owner):
    category = remember(owner, DOCTOR, 1, category="health").category
    Category.objects.update(muted=True)
    tell(owner, NEW_DOCTOR, 5)
    assert Memory.objects.get(status="accepted").category == category


def test_a_text_too_long_to_read_whole_is_only_doubted(owner):
    memory = remember(owner, f"{DOCTOR} {'The surgery is beside the old post office. ' * 20}", 1)
    tell(owner, NEW_DOCTOR, 5)
    memory.refresh_from_db()
    assert memory.status == "accepted"


def test_changes_are_heard_when_a_language_model_extracts_nothing(owner, llm):
    remember(owner, DOCTOR, 1)
    llm.default = {"memories": [], "signals": []}
    tell(owner, NEW_DOCTOR, 5)
    assert (texts(), Memory.objects.get(status="accepted").method) == ([NEW_DOCTOR], "llm")


def test_more_is_asked_of_what_people_say_to_each_other(owner, monkeypatch):
    judge = Reader.judge
    monkeypatch.setattr(Reader, "judge", lambda *args: replace(judge(*args), ends=0.8, done=0, moved=0, same=0))
    said = [("Ana", DOCTOR), ("Ben", "Good to know."), ("Ana", NEW_DOCTOR)]
    import_lines(owner, [{"role": "user", "speaker": speaker, "content": content} for speaker, content in said])
    old = Memory.objects.get(text=DOCTOR)
    assert (old.status, old.doubted_by.text) == ("accepted", NEW_DOCTOR)
