"""Endpoints that keep a connection alive and never finish, or never stop."""

import json
from threading import Thread

import pytest

from memory.ai.encoders import endpoint
from memory.ai.llm import gateway
from memory.ai.llm.errors import BadReply, Outage
from memory.core import admission
from memory.core.errors import Unavailable
from tests.fixtures.llm import DRIP, DRIP_HEADERS, Raw, completion
from tests.fixtures.people import api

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
        ("QUERY_TIMEOUT", lambda embedder: embedder.calibration),
        ("BATCH_TIMEOUT", lambda embedder: embedder.embed_passages(["tea"])),
    ],
    ids=["query", "calibration", "passages"],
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


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/llm/test", {}),
        ("/reflections/preview", {"messages": [{"role": "user", "content": "I live in Kyoto."}]}),
        ("/evidence", {"question": "Any tea?", "records": [{"id": "1", "text": "Tea is in stock."}]}),
    ],
)
@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "once"}])
def test_a_request_that_waits_for_the_model_holds_no_place(tenant_admin, llm, settings, route, body, headers):
    settings.DAYBOOK_WEB_THREADS, admitted = 1, []

    def admit_another(request):
        other = admission.Place()
        taking = Thread(target=lambda: (other.take(tenant_admin.user.tenant_id, "other"), other.leave()))
        taking.start()
        taking.join(10)
        admitted.append(not taking.is_alive())
        return 401

    llm.default, place = admit_another, admission.Place()
    token = admission.current_place.set(place)
    try:
        place.take(tenant_admin.user.tenant_id, tenant_admin.user.id)
        api(tenant_admin).post(route, body, headers=headers)
    finally:
        place.leave()
        admission.current_place.reset(token)
    assert admitted == [True]


def test_once_an_embedder_has_failed_only_one_search_at_a_time_waits_for_it(llm, embedder, monkeypatch):
    def search_meanwhile(request):
        with pytest.raises(Unavailable):
            embedder.embed_query("cups")
        return 500

    monkeypatch.setattr(endpoint, "REST", 0)
    llm.script(500, search_meanwhile)
    for _ in range(2):
        with pytest.raises(Unavailable):
            embedder.embed_query("tea")
    assert [request.body["input"] for request in llm.requests] == [["tea"], ["tea"]]
