"""Endpoints that keep a connection alive and never finish, or never stop."""

import json

import pytest

from memory.errors import Unavailable
from memory.llm import gateway
from memory.llm.errors import BadReply, Outage
from memory.search.encoders import endpoint
from tests.fixtures.llm import DRIP, DRIP_HEADERS, Raw, completion

drips = pytest.mark.parametrize("reply", [DRIP, DRIP_HEADERS], ids=["body", "headers"])


@pytest.fixture
def embedder(llm):
    return endpoint.EndpointEmbedder("stand-in", url=llm.url, key="")


@drips
def test_a_model_that_drips_times_out(owner, llm, settings, reply):
    settings.DAYBOOK_LLM_TIMEOUT_SECONDS, llm.default = 0.5, reply
    with pytest.raises(Outage, match="in time"):
        gateway.ping(tenant_id=owner.user.tenant_id)
    assert not llm.outlasted


@drips
@pytest.mark.parametrize(
    ("limit", "call"),
    [
        ("QUERY_TIMEOUT", lambda embedder: embedder.embed_query("tea")),
        ("QUERY_TIMEOUT", lambda embedder: embedder.unrelated),
        ("BATCH_TIMEOUT", lambda embedder: embedder.embed_passages(["tea"])),
    ],
    ids=["query", "unrelated", "passages"],
)
def test_an_embedder_that_drips_times_out(llm, embedder, monkeypatch, reply, limit, call):
    monkeypatch.setattr(endpoint, limit, 0.3)
    llm.default = reply
    with pytest.raises(Unavailable, match="not answering"):
        call(embedder)
    assert not llm.outlasted


def test_a_models_reply_has_a_limit(owner, llm):
    llm.default = completion("a" * 5 * 2**20)
    with pytest.raises(BadReply, match="too large"):
        gateway.ping(tenant_id=owner.user.tenant_id)


def test_an_embedders_reply_has_a_limit(llm, embedder):
    llm.default = Raw(json.dumps({"data": [{"index": 0, "embedding": [1, 0]}]}).encode() + b" " * 33 * 2**20)
    with pytest.raises(Unavailable, match="no usable vectors"):
        embedder.embed_passages(["tea"])
