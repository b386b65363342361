from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.memories.models import Memory
from reflection.lifecycle import abridging, rules, thresholds

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def ago(days):
    return NOW - timedelta(days)


def memory(idle=0, recalled=None, kind="decision", **fields):
    times = dict.fromkeys(("created_at", "at", "touched_at", "staged_at"), ago(idle))
    return Memory(kind=kind, recalled_at=None if recalled is None else ago(recalled), **times | fields)


@pytest.mark.parametrize(
    ("fields", "protection", "next_stage", "in_days"),
    [
        ({"idle": 10}, None, "recent", 20),
        ({"idle": 40, "stage": "recent"}, None, "archived", 50),
        ({"idle": 100, "stage": "archived"}, None, "compressed", 80),
        ({"idle": 100, "stage": "compressed"}, None, None, None),
        ({"idle": 900, "stage": "compressed", "status": "superseded", "ended_at": ago(100)}, None, "pruned", 80),
        ({"idle": 900, "stage": "pruned"}, None, "compressed", 0),
        ({"idle": 900, "kept": True}, "kept", None, None),
        ({"idle": 900, "kind": "milestone", "stage": "recent"}, "milestone", None, None),
        ({"idle": 10, "kind": "fact", "confidence": 0.9}, "confident_fact", "recent", 20),
        ({"idle": 10, "kind": "fact", "confidence": 0.8}, None, "recent", 20),
        ({"idle": 29, "recalled": 29}, "recalled", "recent", 1),
        ({"idle": 300, "kind": "lesson", "severity": "high", "stage": "recent"}, "severe_lesson", "archived", 65),
        ({"idle": 366, "kind": "lesson", "severity": "high", "stage": "recent"}, None, "archived", 0),
    ],
)
def test_outlook(fields, protection, next_stage, in_days):
    found = rules.outlook(memory(**fields), thresholds.defaults(), NOW)
    assert (found.protection, found.next_stage) == (protection, next_stage)
    assert found.next_at == (None if in_days is None else ago(-in_days))


@pytest.mark.parametrize(("count", "stage"), [(9, "archived"), (10, "compressed")])
def test_compression_by_age_waits_for_enough_of_a_sort(count, stage):
    moves = rules.plan([*(memory(200) for _ in range(count)), memory(200, kind="lesson")], thresholds.defaults(), NOW)
    assert [to for _memory, to in moves] == [stage] * count + ["archived"]


def test_over_budget_the_least_important_go_first():
    decision, preference, old = memory(1), memory(1, kind="preference"), memory(20, kind="preference")
    moves = rules.plan([decision, preference, old], replace(thresholds.defaults(), memory_budget=2), NOW)
    assert moves == [(old, "compressed")]


MEMORIES = st.builds(
    memory,
    idle=st.integers(0, 800),
    recalled=st.none() | st.integers(0, 60),
    kind=st.sampled_from(Memory.Kind.values),
    stage=st.sampled_from(["active", "recent", "archived", "compressed", "pruned"]),
    severity=st.sampled_from(["normal", "high"]),
    confidence=st.sampled_from([0.7, 1]),
    kept=st.booleans(),
)


@given(st.lists(MEMORIES, max_size=20), st.integers(1, 10))
def test_a_plan_spares_the_protected_meets_the_budget_and_is_final(memories, budget):
    limits = replace(thresholds.defaults(), memory_budget=budget, compress_min_count=2)
    for each, stage in rules.plan(memories, limits, NOW):
        each.stage, each.staged_at = stage, NOW
    protected = [each for each in memories if rules.is_protected(each, limits, NOW)]
    assert {each.stage for each in protected} <= {"active", "recent"}
    assert "pruned" not in {each.stage for each in memories}
    assert {each.stage for each in memories if each.kind == "event"} <= {"active"}
    assert sum(each.stage in rules.IN_FULL and each.kind != "event" for each in memories) <= max(budget, len(protected))
    assert rules.plan(memories, limits, NOW) == []


def test_summaries_keep_names_numbers_and_negations():
    text = (
        "By the way, we moved the backups to a colder tier because it is cheaper. It took a while and it was a long "
        "afternoon for the whole team. Marta keeps 14 copies. We don't encrypt them."
    )
    tail = "Marta keeps 14 copies. We don't encrypt them."
    assert abridging.summary(text) == f"We moved the backups to a colder tier because it is cheaper. {tail}"
    assert abridging.key_summary(text) == f"We moved backups to colder tier. {tail}"
    assert abridging.key_summary("对了，成都的仓库不发货。负责人是张伟。") == "成都的仓库不发货。负责人是张伟。"
    assert abridging.key_summary("We chose plan A because Marta asked.") == "We chose plan A because Marta asked."
