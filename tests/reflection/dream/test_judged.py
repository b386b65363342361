"""What Dream does with the judge's verdicts. A stand-in gives them, so that no test depends on its training."""

from dataclasses import dataclass, field

import pytest

from contexts.recall.services import recall
from contexts.sessions.services import start_session
from memory.erasure.services import erase_memory
from memory.memories import verdicts
from memory.memories.models import Memory
from reflection.dream import planning, services
from reflection.dream.losslessness import keeps_details
from reflection.reader import loading
from reflection.reader.model import Bearing, Reading
from tests.fixtures.changes import doubt
from tests.fixtures.memories import remember
from tests.fixtures.people import api, pages
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported
from tests.reflection.dream.helpers import FALCON, decide, dream, results, state

# The fullest comes last.
DARK = ("I prefer dark mode.", "I always prefer dark mode.", "I always prefer dark mode on my screens.")
CHINESE = ("我喜欢深色模式。", "我一直爱用深色模式。", "我平时更喜欢使用深色模式。")
JAPANESE = ("ダークモードが好きです。", "画面はダークモードが好き。", "画面は普段からダークモードが好みです。")
FONTS = "I always prefer large fonts on my screens."
FIGMA = ("We use Figma for design.", "We tried Sketch for design and dropped Figma.")


@dataclass
class Judge:
    same: list = field(default_factory=lambda: [DARK, CHINESE, JAPANESE])
    calls: int = 0

    def judge(self, earlier, later):
        self.calls += 1
        same, ends = any({earlier, later} <= set(texts) for texts in self.same), (earlier, later) == FIGMA
        return Bearing(same=same, apart=not (same or ends), ends=ends, done=0, moved=0, forget=0)

    def read(self, sentence):
        return Reading({}, asks={"other": 1.0, "follow": 0.0})


@pytest.fixture(autouse=True)
def judge(monkeypatch):
    judge = Judge()
    monkeypatch.setattr(loading, "get", lambda: judge)
    return judge


def prefer(actor, *texts):
    return [remember(actor, text, on=on, kind="preference") for on, text in enumerate(texts, 1)]


def listed(actor, query=""):
    return sorted(memory["text"] for memory in api(actor).get(f"/memories{query}").json()["results"])


@pytest.mark.parametrize("wordings", [DARK, CHINESE, JAPANESE], ids=["en", "zh", "ja"])
def test_wordings_become_one_statement_and_one_entry(owner, wordings):
    prefer(owner, *wordings)
    before, run = state(), dream(owner)
    assert (listed(owner), listed(owner, "?stage=compressed")) == ([wordings[2]], sorted(wordings))
    assert [text in start_session(owner).text for text in wordings] == [False, False, True]
    assert pages(owner).get("/admin/memory/memory/").context["cl"].result_count == 1
    assert pages(owner).get("/admin/memory/memory/?stage__exact=compressed").context["cl"].result_count == 3
    services.undo_dream(owner, dream_id=run.id)
    assert state() == before


def test_recall_and_the_past_give_a_statement_once(owner):
    prefer(owner, "I like dark mode.", *DARK[1:])
    loading.get().same = [("I like dark mode.", *DARK[1:])]
    dream(owner)
    assert [item.text for item in recall(owner, query="Do I like dark mode?").items] == [DARK[2]]
    assert listed(owner, "?as_of=2026-03-03") == [DARK[2]]
    assert listed(owner, "?as_of=2026-03-01") == listed(owner, "?until=2026-03-01") == ["I like dark mode."]


@pytest.mark.parametrize(
    ("leave", "leaving", "kept"),
    [(verdicts.trash_memory, 1, 2), (verdicts.trash_memory, 2, 1), (verdicts.trash_memory, 3, 2), (erase_memory, 2, 1)],
)
def test_a_result_is_written_again_without_the_judge(owner, judge, leave, leaving, kept):
    sources = prefer(owner, *DARK, FONTS)
    dream(owner)
    assert results().get().text.count("dark mode") == 1
    judge.calls = 0
    leave(owner, memory_id=sources[leaving].id)
    text = results().get().text
    assert (judge.calls, text.count("dark mode"), "fonts" in text) == (0, 1, leaving != 3)
    assert ("dark mode on my screens" in text) == (kept == 2)


def test_what_the_merge_found_survives_an_export(owner, outsider):
    prefer(owner, *DARK)
    dream(owner)
    imported(outsider, export(owner))
    fullest = Memory.objects.get(space=outsider.user.personal_space, text=DARK[2], method="direct")
    verdicts.trash_memory(outsider, memory_id=fullest.id)
    assert listed(outsider) == [DARK[1]]


@pytest.mark.parametrize("wordings", [DARK, CHINESE, JAPANESE], ids=["en", "zh", "ja"])
def test_one_statement_needs_no_language_model(owner, llm, wordings):
    prefer(owner, *wordings)
    llm.default = 500
    assert dream(owner).changes[0].text == wordings[2]


def test_a_language_model_is_held_to_the_wordings_that_were_kept(owner, llm, judge):
    judge.same = [("I like dark mode best.", DARK[2])]
    prefer(owner, "I like dark mode best.", DARK[2], FONTS)
    llm.default = {"text": FONTS}
    assert [each.fault for each in dream(owner).refusals] == ["content"]
    llm.default = {"text": "On my screens I always prefer: dark mode; large fonts."}
    [change] = dream(owner).changes
    assert (change.method, change.result.distilled_from.count()) == ("llm", 3)


@pytest.mark.parametrize(
    ("full", "other", "kept"),
    [
        ("I always work in dark mode in Vim.", "I use Vim in dark mode.", True),
        ("I always work in dark mode at home.", "I use Vim in dark mode.", False),
        ("I drink plenty of tea every day.", "I drink 3 cups of tea.", False),
        ("We ship at the end of each sprint.", "We ship on Friday.", False),
        ("I eat meat very rarely indeed.", "I never eat meat.", False),
        ("These days Ben reports to Ana.", "Ana reports to Ben.", False),
        ("青鸟项目由我们的同事负责。", "青鸟项目由张伟负责。", False),
        ("我平时很少吃辣的东西。", "我不吃辣。", False),
        ("経理はいつも同僚が担当しています。", "経理は田中さんが担当です。", False),
        ("定期便は毎月きちんと届けます。", "定期便は月に2回届けます。", False),
    ],
)
def test_the_fullest_must_have_every_detail(full, other, kept):
    assert keeps_details(full, other) == kept


def test_the_same_words_for_two_days_are_both_kept(owner, judge):
    judge.same = [("I will call Marta tomorrow.", "I will call Marta back tomorrow.")]
    for on, text in enumerate(judge.same[0], 1):
        remember(owner, text, on=on, kind="commitment")
    assert dream(owner).changes[0].text.count("tomorrow") == 2


def test_what_may_conflict_is_refused_and_the_rest_merged(owner):
    pair = decide(owner, *FIGMA)
    assert all(memory.unheard for memory in pair)
    assert [each.fault for each in dream(owner).refusals] == ["conflict"]
    rest = decide(owner, "We keep the Figma design files for a year.", "We export each Figma design as a picture.")
    run = dream(owner)
    assert set(run.changes[0].result.distilled_from.all()) == set(rest)
    assert [{source.memory for source in each.sources.all()} for each in run.refusals] == [set(pair)]


def test_neither_side_of_a_doubt_is_merged(owner):
    old, later, *rest = decide(owner, *FALCON, "For the Falcon launch we decided to serve tea.")
    doubt(old, by=later)
    assert set(dream(owner).changes[0].result.distilled_from.all()) == set(rest)


def test_words_that_raise_a_doubt_during_a_run_are_not_merged(owner, monkeypatch):
    later, _other, old = decide(owner, *FALCON[:2], "We decided to repaint the kitchen.")
    record_steps = planning.record_steps
    monkeypatch.setattr(planning, "record_steps", lambda *plan: (record_steps(*plan), doubt(old, by=later)))
    assert [each.fault for each in dream(owner).refusals] == ["changed"]


def test_a_source_that_is_doubted_later_leaves_its_result(owner):
    old, *_rest = decide(owner, *FALCON)
    dream(owner)
    doubt(old, by=remember(owner, "The printer went bust.", kind="fact"))
    assert ("posters" in results().get().text, listed(owner, "?doubted=true")) == (False, [FALCON[0]])
    assert FALCON[0] in listed(owner)


def test_the_judge_is_asked_only_within_groups(owner, judge):
    decide(owner, *(f"For the Falcon launch we ordered {'x' * size}." for size in range(2, 26)))
    assert len(dream(owner).changes) >= 3
    assert judge.calls <= 7 * 24
