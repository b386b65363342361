"""What was stored under one set of language rules still works under the next."""

import runpy
import sys
from pathlib import Path
from uuid import UUID

import grimp
import pytest

from memory.erasure.services import erase_memory
from memory.identity.models import Space
from memory.jobs.runner import run_to_end
from memory.language.statements import reading, version
from memory.memories import rekeying
from memory.memories.ledger import Ledger
from memory.memories.models import Memory
from memory.memories.verdicts import reject_memory
from reflection.signals import sameness
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import api

CORRECTED = [
    ("I live in Kyoto.", "I moved to Osaka."),
    ("我住在北京。", "我搬到上海了。"),
    ("私は東京に住んでいる。", "私は大阪に引っ越した。"),
]


def rekey():
    return run_to_end("rekey-memories")["memories"]


@pytest.mark.parametrize(("old", "new"), CORRECTED)
def test_a_correction_finds_an_old_memory_after_the_rebuild(owner, change_rules, old, new):
    remember(owner, old, on=1)
    change_rules()
    assert rekey() == 1
    remember(owner, new, on=5)
    assert (texts(), texts("superseded")) == ([new], [old])


@pytest.mark.parametrize(("old", "new"), CORRECTED)
def test_a_correction_that_came_before_the_rebuild_is_applied_by_it(owner, change_rules, old, new):
    remember(owner, old, on=1)
    change_rules()
    remember(owner, new, on=5)
    assert texts("superseded") == []
    rekey()
    assert (texts(), texts("superseded")) == ([new], [old])


def test_the_rebuild_does_not_judge_old_memories_against_each_other(owner, change_rules):
    remember(owner, "I live in Kyoto.", on=1)
    Memory.objects.filter(id=remember(owner, "I like tea.", on=5).id).update(text="I moved to Osaka.")
    change_rules()
    assert (rekey(), texts("superseded")) == (2, [])


def test_the_rebuild_goes_in_batches_and_is_pending_work(owner, change_rules, monkeypatch):
    monkeypatch.setattr(rekeying, "BATCH", 2)
    for text in ("I like tea.", "I like rice.", "I like figs."):
        remember(owner, text)
    assert rekey() == 0
    before = api(owner).get("/status").json()["pending"]
    change_rules()
    assert api(owner).get("/status").json()["pending"] == before + 3
    assert rekey() == 3
    assert api(owner).get("/status").json()["pending"] == before
    assert set(Memory.objects.values_list("version", flat=True)) == {1}


def test_a_dream_result_gets_no_keys(owner, change_rules):
    remember(owner, "I like tea.")
    Memory.objects.update(method="dream", lookup_keys=[])
    change_rules()
    assert (rekey(), Memory.objects.get().lookup_keys) == (1, [])


def test_a_rejection_covers_a_word_more_again_after_the_rebuild(owner, change_rules):
    reject_memory(owner, memory_id=remember(owner, "Our shop sells green tea from Uji.").id)
    change_rules()
    rekey()
    assert api(owner).post("/memories", {"text": "Our shop sells fine green tea from Uji."}).json()["code"] == "buried"


@pytest.mark.parametrize(
    ("erased", "again"),
    [
        ("I don't live at 12 Elm Street.", "Actually, I do not live at twelve elm street"),
        ("我们每周五开例会。", "对了，咱们每星期五开例会"),
        ("私の主治医は駅前の内科です。", "実は僕の主治医は駅前の内科だ"),
    ],
)
def test_an_erased_statement_stays_refused_when_the_rules_change(owner, change_rules, erased, again):
    erase_memory(owner, memory_id=remember(owner, erased).id)
    change_rules()
    assert [api(owner).post("/memories", {"text": text}).json()["code"] for text in (erased, again)] == ["buried"] * 2


@pytest.mark.parametrize(
    ("reader", "holder", "name"), [(reading, version, "KEYS_VERSION"), (sameness, sameness, "TOPIC_VERSION")]
)
def test_the_version_follows_the_files_of_the_rules_and_no_others(monkeypatch, reader, holder, name):
    """If this fails, correct the call of `version_of`. A module's data has its name, or is in `data/` beside it."""
    imported = grimp.build_graph("memory", "reflection", cache_dir=None).find_upstream_modules(reader.__name__)
    if reader is sameness:
        imported.remove(version.__name__)  # It makes the version, and has no part in the topic.
    sources = {Path(sys.modules[module].__file__) for module in {reader.__name__, *imported}}
    data = {file for code in sources for glob in (f"{code.stem}.toml", "data/*") for file in code.parent.glob(glob)}
    read_bytes, hashed = Path.read_bytes, set()
    monkeypatch.setattr(Path, "read_bytes", lambda path: hashed.add(path) or read_bytes(path))
    assert runpy.run_path(holder.__file__)[name] == getattr(holder, name)
    assert hashed == sources | data
    for file in hashed:
        monkeypatch.setattr(Path, "read_bytes", lambda path, file=file: read_bytes(path) + b"#" * (path == file))
        assert runpy.run_path(holder.__file__)[name] != getattr(holder, name), file


def test_the_hash_of_a_key_is_the_released_one():
    """The version doesn't cover it."""
    assert Ledger(Space(id=UUID(int=1)), None).hashes(["wording tea"]) == [-3716757926044331289]
