from datetime import timedelta

import pytest
from django.utils import timezone

from memory.ai.encoders import endpoint, files
from memory.index.models import Passage
from tests.fixtures.llm import Raw
from tests.fixtures.people import agent, api, pages
from tests.memory.ai.test_embedders import three_wide
from tests.memory.search.rows import embed, note
from tests.support.mcp import call

# Too many to judge at once, so the embedder chooses among them.
RECORDS = {"question": "dog", "max_candidates": 1, "records": [{"id": n, "text": "The hound sleeps."} for n in "12"]}


def says_degraded(actor):
    client = api(actor)
    replies = [client.post(path, {"query": "dog"}).json() for path in ("/search", "/recall", "/context")]
    replies.append(client.post("/evidence", {"question": "dog"}).json())
    replies.append(call(agent(actor), "recall", query="dog")["structuredContent"])
    page = pages(actor).get("/admin/find/", {"q": "dog"}).text
    return {reply["degraded"] for reply in replies} | {"may be missing" in page}


def broken_model(settings, folder):
    (folder / "tokenizer.json").symlink_to(files.find(settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_CACHE_DIR).tokenizer)
    (folder / "model.onnx").write_text("Half a download.")
    return str(folder)


def test_every_reply_says_so_while_the_endpoint_is_down(owner, llm, settings, monkeypatch):
    monkeypatch.setattr(endpoint, "REST", 0)
    settings.DAYBOOK_LLM_URL = ""
    settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_EMBEDDER_URL, llm.default = "three-wide", llm.url, three_wide
    note(owner, "The hound sleeps.")
    embed()
    assert says_degraded(owner) == {False}
    llm.default = Raw(status=503)
    assert says_degraded(owner) == {True}
    assert "may be missing" in call(agent(owner), "search", query="dog")["content"][-1]["text"]
    pack = api(owner).post("/evidence", RECORDS).json()
    assert (pack["degraded"], "may be missing" in pack["gaps"][0]) == (True, True)
    llm.default = three_wide
    assert says_degraded(owner) == {False}


@pytest.mark.parametrize(("model", "degraded"), [("", False), ("nobody/no-such-model", True), ("broken", True)])
def test_a_local_embedder_that_is_wanted_and_cannot_be_had(owner, settings, tmp_path, model, degraded):
    settings.DAYBOOK_EMBEDDER = broken_model(settings, tmp_path) if model == "broken" else model
    note(owner, "The dog sleeps.")
    assert says_degraded(owner) == {degraded}
    assert api(owner).post("/evidence", RECORDS).json()["degraded"] is degraded
    assert len(api(owner).post("/search", {"query": "dog"}).json()["results"]) == 1


@pytest.mark.parametrize("model", ["nobody/no-such-model", "broken"])
def test_a_missing_reranker_degrades_only_what_would_use_it(owner, settings, tmp_path, model):
    settings.DAYBOOK_RERANKER = broken_model(settings, tmp_path) if model == "broken" else model
    note(owner, "The dog sleeps.")
    quick, thorough = (api(owner).post("/search", {"query": "dog", "thorough": each}).json() for each in (False, True))
    assert (quick["degraded"], thorough["degraded"], len(thorough["results"])) == (False, True, 1)


def test_passages_that_have_long_waited_for_their_vectors_degrade_it_too(owner):
    note(owner, "The hound sleeps.")
    assert api(owner).post("/search", {"query": "dog"}).json()["degraded"] is False
    Passage.objects.update(created_at=timezone.now() - timedelta(minutes=5))
    assert says_degraded(owner) == {True}
    embed()
    assert says_degraded(owner) == {False}
