import json
import logging
from io import StringIO

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import path

from config.runtime.logs import JsonFormatter


def fail(request, name):
    try:
        raise ValueError(f"about {name}")
    except ValueError as error:
        logging.getLogger("tests").exception("Raised %r", error)
        raise


def refuse(request, reason=""):
    return HttpResponse(status=403)


def handler500(request):
    return HttpResponse(status=500)


urlpatterns = [path("greet/<name>", lambda request, name: HttpResponse()), path("fail/<name>", fail)]
pytestmark = pytest.mark.urls(__name__)


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "daybook.requests")
    handler = logging.StreamHandler(stream := StringIO())
    handler.setFormatter(JsonFormatter())
    logging.root.addHandler(handler)
    yield stream
    logging.root.removeHandler(handler)


def test_a_request_is_logged_by_its_route_and_id(client, log):
    reply = client.get("/greet/marker?query=marker", headers={"authorization": "Bearer marker"})
    line = json.loads(log.getvalue())
    assert (line["route"], line["status"], line["request_id"]) == ("/greet/<name>", 200, reply["X-Request-ID"])
    assert "marker" not in log.getvalue()


def test_a_failure_is_logged_without_the_text_that_caused_it(client, log):
    client.raise_request_exception = False
    client.get("/fail/marker", headers={"x-request-id": "from-the-proxy"})
    lines = [json.loads(line) for line in log.getvalue().splitlines()]
    assert [line.get("exception") for line in lines] == ["ValueError", "ValueError", None]
    assert {line["request_id"] for line in lines} == {"from-the-proxy"}
    assert "marker" not in log.getvalue()


def test_an_odd_request_id_is_replaced(client):
    assert client.get("/greet/x", headers={"x-request-id": "two words"})["X-Request-ID"].isalnum()


def test_a_refused_form_is_logged_without_its_path(log, settings):
    settings.CSRF_FAILURE_VIEW = f"{__name__}.refuse"
    assert Client(enforce_csrf_checks=True).post("/greet/marker").status_code == 403
    assert "django.security.csrf" in log.getvalue()
    assert "marker" not in log.getvalue()
