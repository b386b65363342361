"""Recall gives what answers, in any language, and nothing for what was never said."""

from pathlib import Path

import pytest

from benchmarks.search.sets import read_groups
from tests.contexts.helpers import memory, note, recall
from tests.memory.search.rows import embed

HANDBOOK = {
    "有給休暇": "休みを取るときは、三日前までに勤怠システムで申請し、上長の承認を得てください。",
    "通勤手当": "定期代は半年分をまとめて給与と一緒に支給します。",
    "差旅报销": "出差回来后十天内把发票交给财务，住宿每晚最多五百元。",
    "访客登记": "外来人员要先在前台登记，再由员工陪同进入办公区。",
    "Lost laptop": "If your computer is lost or stolen, call the security desk at once so that they can wipe it.",
    "Parking": "The garage under the building has twelve spaces, which are booked a day ahead.",
}


@pytest.fixture
def handbook(owner):
    for title, body in HANDBOOK.items():
        note(owner, title, body)
    embed()


def titles(owner, query):
    return [item["title"] for item in recall(owner, query)["items"]]


def test_a_question_in_other_words_or_another_language_gets_its_note(owner, handbook):
    asked = {
        "有給の申請方法を教えてください": "有給休暇",
        "去外地住酒店的钱怎么找公司要？": "差旅报销",
        "Where can I leave my car?": "Parking",
        "How do I ask for a day off?": "有給休暇",
        "我的电脑被偷了怎么办？": "Lost laptop",
        "お客様が来社するときの手続きは？": "访客登记",
    }
    given = {question: titles(owner, question) for question in asked}
    assert {question: found[:1] for question, found in given.items()} == {q: [title] for q, title in asked.items()}
    assert max(map(len, given.values())) <= 3


def test_what_was_never_written_gets_nothing(owner, handbook):
    asked = ["Is there a dress code?", "年终奖什么时候发？", "健康診断はいつですか", "Slack 通知", "Figma 权限"]
    assert {question: titles(owner, question) for question in asked} == {question: [] for question in asked}


def test_a_query_in_mixed_scripts_uses_only_the_memory_that_is_about_it(owner):
    wanted = memory(owner, "Slackの通知は夜九時以降オフにしています。")
    texts = ["通勤は自転車です。", "知人の結婚式は五月です。", "我知道他通常周五请假。", "交通費は月末に精算します。"]
    others = [memory(owner, text) for text in texts]
    embed()
    assert [item["id"] for item in recall(owner, "Slack 通知")["items"]] == [str(wanted.id)]
    for row in (wanted, *others):
        row.refresh_from_db()
    assert [row.times_recalled for row in (wanted, *others)] == [1, 0, 0, 0, 0]


def test_a_note_is_recalled_by_its_words_while_it_waits_for_its_vector(owner, handbook):
    note(owner, "Wi-Fi", "The guest network is called Orchard.")
    assert titles(owner, "What is the guest network called?")[:1] == ["Wi-Fi"]


@pytest.mark.parametrize("language", ["en", "zh", "ja"])
def test_a_whole_handbook_stays_above_the_floors(owner, language):
    groups = read_groups(Path(__file__).parents[3] / "benchmarks/data/relevance")
    [group] = [group for group in groups if group.name == f"handbook-{language}"]
    ids = {str(note(owner, each["title"], each["body"]).id): each["id"] for each in group.notes}
    embed()
    answered, empty = [], []
    for question in group.questions:
        given = {ids[item["id"]] for item in recall(owner, question["question"], max_tokens=1000)["items"]}
        if question["category"] == "paraphrase":
            answered.append(not given.isdisjoint(question["gold"]))
        elif question["category"] == "absent":
            empty.append(not given)
    assert sum(answered) / len(answered) >= 0.75
    assert sum(empty) / len(empty) >= 0.7
