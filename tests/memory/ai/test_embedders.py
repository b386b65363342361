import json

import onnx
import pytest

from memory.ai import embedder
from memory.ai.encoders import endpoint, files
from memory.core.errors import Invalid, Unavailable
from memory.index.models import Passage
from memory.search.services import search
from tests.fixtures.llm import Raw
from tests.fixtures.people import api
from tests.memory.search.rows import chat, embed, note, owed, texts


def three_wide(request):
    """Knows one thing: that a hound is a dog."""
    if any(len(text) > 400 for text in request.body["input"]):
        return Raw(status=400)
    rows = [[1, 0, 0.1] if "hound" in text or "dog" in text else [0, 1, 0.1] for text in request.body["input"]]
    return Raw(json.dumps({"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]}).encode())


@pytest.fixture
def use_endpoint(llm, settings):
    def use():
        settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_EMBEDDER_URL, llm.default = "three-wide", llm.url, three_wide

    return use


@pytest.mark.parametrize("name", ["", "nobody/no-such-model"])
def test_with_no_embedder_search_goes_by_keywords_and_owes_nothing(owner, settings, name):
    settings.DAYBOOK_EMBEDDER = name
    note(owner, "Oolong is in stock.")
    assert texts(owner, "oolong") == ["Oolong is in stock."]
    assert api(owner).get("/status").json().items() >= {"embedder": None, "pending": 0}.items()


def test_a_model_that_cannot_be_fetched_is_reported_and_stops_nothing(settings, tmp_path, caplog):
    settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_RERANKER, settings.DAYBOOK_CACHE_DIR = str(tmp_path), "", tmp_path
    embedder.prepare()
    assert "needs a tokenizer.json" in caplog.text


def test_a_checkpoint_in_a_folder_gets_its_adapter(owner, settings, tmp_path):
    usual = embedder.get().embed_query("dog").vector
    folder = files.find(settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_CACHE_DIR).tokenizer.parent
    settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_CACHE_DIR = f"{folder}+daybook-1", tmp_path
    embedder.prepare()
    assert embedder.get().embed_query("dog").vector == pytest.approx(usual)
    settings.DAYBOOK_EMBEDDER = str(folder)
    embedder.prepare()
    assert 0.3 < embedder.get().embed_query("dog").vector @ usual < 0.95


def test_an_export_in_a_folder(owner, settings, tmp_path):
    found = files.find(settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_CACHE_DIR)
    onnx.save(onnx.load(found.graph), tmp_path / "model.onnx")
    (tmp_path / "tokenizer.json").symlink_to(found.tokenizer)
    settings.DAYBOOK_EMBEDDER = str(tmp_path)
    note(owner, "My beagle chewed the sofa.")
    assert (embed(), len(texts(owner, "dog"))) == (1, 1)


def test_changing_to_another_width_drops_no_write_and_search_keeps_answering(owner, use_endpoint):
    note(owner, "The hound sleeps.")
    embed()
    use_endpoint()
    note(owner, "The kettle boils. " * 50)
    assert (owed(owner), texts(owner, "sleeps"), texts(owner, "dog")) == (2, ["The hound sleeps."], [])
    assert embed() == 2
    assert texts(owner, "dog")[0] == "The hound sleeps."
    assert set(Passage.objects.values_list("embedded_by", flat=True)) == {"three-wide"}


@pytest.mark.parametrize(
    "fault", [Raw(status=500), Raw(status=429), Raw(b"junk"), Raw(b'{"data": []}'), Raw(b'{"data": [{"index": 0}]}')]
)
def test_a_failing_endpoint_delays_vectors_and_not_search(owner, use_endpoint, llm, fault, monkeypatch):
    monkeypatch.setattr(endpoint, "REST", 0)
    use_endpoint()
    note(owner, "The hound sleeps.")
    llm.default = fault
    with pytest.raises(Unavailable):
        embed()
    assert (texts(owner, "hound"), owed(owner)) == (["The hound sleeps."], 1)
    llm.default = three_wide
    assert (embed(), texts(owner, "dog")) == (1, ["The hound sleeps."])


def test_searches_do_not_each_wait_for_an_endpoint_that_is_down(owner, use_endpoint, llm):
    use_endpoint()
    note(owner, "The hound sleeps.")
    llm.default = Raw(status=503)
    assert [len(texts(owner, "hound")) for _ in range(3)] == [1, 1, 1]
    assert len(llm.requests) == 1


def test_the_converted_reranker_gives_the_scores_of_its_model_card():
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = embedder.wanted_reranker().score("How many people live in Berlin?", passages)
    assert scores.tolist() == pytest.approx([8.607, -4.320], abs=0.4)


def test_the_reranker_is_fetched_by_the_first_search_that_needs_it(owner, settings, tmp_path):
    folder = files.find(settings.DAYBOOK_RERANKER, settings.DAYBOOK_CACHE_DIR).tokenizer.parent
    settings.DAYBOOK_EMBEDDER, settings.DAYBOOK_RERANKER, settings.DAYBOOK_CACHE_DIR = "", str(folder), tmp_path
    note(owner, "The shop seats forty people.")
    embedder.prepare()
    assert texts(owner, "shop") and not embedder.has_reranker()
    hits = search(owner, query="shop", thorough=True, explain=True)
    assert not hits.degraded and "reranker" in hits[0].explanation.points


def test_a_reranker_that_cannot_be_fetched_is_not_asked_for_by_every_search(owner, settings, caplog):
    settings.DAYBOOK_RERANKER = "nobody/asked-for-once"
    note(owner, "The shop seats forty people.")
    assert [search(owner, query="shop", thorough=True).degraded for _ in range(3)] == [True] * 3
    assert caplog.text.count("could not be fetched") == 1


@pytest.mark.parametrize("is_embedded", [True, False])
def test_thorough_mode_rereads_the_best_hits(owner, settings, is_embedded):
    chat(owner, "How big is the shop?", "The shop seats forty people.", "The shop is closed on Mondays.")
    if is_embedded:
        embed()
    best = search(owner, query="How many people fit in the shop?", thorough=True, explain=True)[0]
    assert best.text == "The shop seats forty people."
    assert best.explanation.points["reranker"] > 0
    settings.DAYBOOK_RERANKER = ""
    with pytest.raises(Invalid, match="no reranker"):
        texts(owner, "shop", thorough=True)
