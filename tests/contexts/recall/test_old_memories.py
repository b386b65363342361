from importlib import import_module

import pytest
from django.db import connection

from memory.index.models import Passage
from memory.jobs import runner
from memory.memories import verdicts
from memory.memories.indexing import index_memories
from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.lifecycle import abridging
from reflection.lifecycle.thresholds import set_thresholds
from tests.contexts.helpers import handed, memory, recall, start
from tests.fixtures.memories import remember
from tests.fixtures.people import agent, api
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported
from tests.reflection.dream.helpers import FALCON, decide, dream, let_pass, stages
from tests.support.mcp import call

REASONED = "We store the invoices in a cellar because it is dry. The attic leaks."


def found(actor, query):
    return api(actor).post("/search", {"query": query, "explain": True}).json()["results"]


@pytest.mark.parametrize("stage", ["archived", "dream", "compressed"])
@pytest.mark.parametrize(
    ("text", "question"),
    [
        (REASONED, "Why do we store the invoices in a cellar?"),
        ("我们决定把发票放在地下室，因为那里干燥。", "发票为什么放在地下室？"),
        ("乾燥しているので、請求書は地下室に保管することにした。", "請求書はどこに保管する？"),
    ],
)
def test_a_question_gets_all_of_a_faded_memory_by_every_way_in(owner, stage, text, question):
    memory(owner, text, kind="decision", stage=stage, summary=abridging.key_summary(text) * (stage == "compressed"))
    assert start(owner)["text"] == ""
    assert text in recall(owner, question)["text"]
    assert text in handed(owner, "/context", query=question)["text"]
    assert text in call(agent(owner), "recall", query=question)["structuredContent"]["text"]
    assert [hit["excerpt"] for hit in api(owner).post("/evidence", {"question": question}).json()["hits"]] == [text]


def test_a_fresher_equal_match_ranks_above_though_it_was_said_earlier(owner):
    [old] = decide(owner, "We decided to order the lids from Acme.", on=20)
    let_pass(100)
    [fresh] = decide(owner, "We decided to order the cups from Acme.")
    Memory.objects.filter(id=fresh.id).update(at=old.at.replace(year=2020))
    index_memories(Memory.objects.all())
    first, second = found(owner, "What do we order from Acme?")
    assert (first["id"], second["id"]) == (str(fresh.id), str(old.id))
    assert second["explanation"]["points"]["age"] < 0
    assert [item["id"] for item in recall(owner, "What do we order from Acme?")["items"]] == [first["id"], second["id"]]


def test_years_prune_nothing_in_force_whether_merged_or_over_budget(owner):
    set_thresholds(owner, space="personal", memory_budget=1)
    decide(owner, *FALCON)
    dream(owner)
    decide(owner, REASONED, "We decided to repaint the kitchen.")
    for _year in range(3):
        let_pass(365)
    assert not Memory.objects.filter(stage="pruned").exists()
    assert REASONED in recall(owner, "Why are the invoices in the cellar?")["text"]
    assert "300 posters" in recall(owner, "How many posters for the Falcon launch?")["text"]


def test_a_compressed_memory_is_pruned_long_after_its_correction_and_returns_if_that_is_withdrawn(owner):
    old = remember(owner, "I live in Kyoto.", on=1, kind="decision")
    Memory.objects.update(stage="compressed")
    let_pass(400)
    new = remember(owner, "I moved to Osaka.", kind="decision")
    let_pass(0)
    assert stages(old) == ["compressed"]
    Memory.objects.filter(id=old.id).update(ended_at=old.at.replace(year=2020))
    let_pass(0)
    assert stages(old) == ["pruned"]
    verdicts.trash_memory(owner, memory_id=new.id)
    runner.run_to_end("revive")
    assert "Kyoto" in recall(owner, "Do I live in Kyoto?")["text"]


def test_what_age_once_pruned_comes_back_here_and_from_an_export(owner, outsider):
    memory(owner, REASONED, kind="decision", stage="pruned")
    runner.run_to_end("rekey-memories")  # The row was made by hand, with no keys.
    runner.run_to_end("reflect")
    imported(outsider, export(owner))
    assert api(owner).get("/status").json()["pending"] == 1
    runner.run_to_end("revive")
    for actor in (owner, outsider):
        assert start(actor)["text"] == ""
        assert REASONED in recall(actor, "Why are the invoices in the cellar?")["text"]


@pytest.mark.parametrize(
    "text", [REASONED, f"{'We sort the invoices by hand. ' * 50}{REASONED}"], ids=["short", "long"]
)
def test_the_migration_gives_back_the_words_that_an_indexed_key_summary_lacks(owner, text):
    row = memory(owner, abridging.key_summary(text), kind="decision", stage="compressed")
    Memory.objects.update(text=text, summary=row.text)
    with connection.cursor() as cursor:
        cursor.execute(import_module("memory.migrations.0013_faded_memories_stay").UNABRIDGE)
    runner.run_to_end("revive")
    assert stages(row) == ["compressed"]
    assert "".join(Passage.objects.order_by("start").values_list("text", flat=True)) == text


def test_a_key_summary_stands_in_only_where_the_text_does_not_fit(owner):
    text = f"We store the invoices in a cellar because it is {'very ' * 80}dry. Marta has the key."
    memory(owner, text, stage="compressed", summary=abridging.key_summary(text))
    assert "We store invoices in cellar. Marta has key." in recall(owner, "invoices", max_tokens=60)["text"]


def test_a_merged_statement_keeps_its_rank_and_its_words_in_recall(owner, settings):
    settings.DAYBOOK_EXTRACTION_ENCODER = ""
    decide(owner, *FALCON)
    result = dream(owner).changes[0].result
    whole = recall(owner, "Who is the host of the Falcon launch?")
    assert ([item["id"] for item in whole["items"]], result.text in whole["text"]) == ([str(result.id)], True)
    tight = recall(owner, "Who is the host of the Falcon launch?", max_tokens=whole["tokens"] - 5)
    assert FALCON[2] in tight["text"]

    # As a language model may write it.
    lossy = result.text.replace(" as the host", "")
    Memory.objects.filter(id=result.id).update(text=lossy)
    result.history.update(text=lossy)
    assert FALCON[2] in recall(owner, "Who is the host?")["text"]


def test_an_edited_result_speaks_for_its_sources(owner, settings):
    settings.DAYBOOK_EXTRACTION_ENCODER = ""
    decide(owner, *FALCON)
    update_memory(owner, memory_id=dream(owner).changes[0].result.id, text="Falcon: 500 flyers, no press.")
    text = recall(owner, "How many posters do we print for the Falcon launch?")["text"]
    assert ("500 flyers" in text, "300" in text) == (True, False)
