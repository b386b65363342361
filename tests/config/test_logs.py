import json
import logging
import subprocess
import sys
from contextlib import suppress
from io import StringIO
from logging.config import DictConfigurator

import httpx
import pytest
from django.db import DataError, connection
from django.http import HttpResponse
from django.test import Client
from django.urls import path

from benchmarks.harness import free_port
from config.runtime.interpreter import child_environment
from memory.jobs import runner
from tests.support.waiting import wait_until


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
def log_as(caplog, settings):
    caplog.set_level(logging.INFO, "daybook.requests")
    handler = logging.StreamHandler(stream := StringIO())
    logging.root.addHandler(handler)

    def start(name):
        handler.setFormatter(DictConfigurator({}).configure_formatter(dict(settings.LOGGING["formatters"][name])))
        return stream

    yield start
    logging.root.removeHandler(handler)


@pytest.fixture
def log(log_as):
    return log_as("json")


@pytest.fixture(params=["text", "json"])
def any_log(log_as, request):
    return log_as(request.param)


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


def test_a_refused_form_is_logged_with_its_reason_and_without_its_path(any_log, settings):
    settings.CSRF_FAILURE_VIEW = f"{__name__}.refuse"
    reply = Client(enforce_csrf_checks=True).post("/greet/marker", headers={"origin": "http://marker.test"})
    assert reply.status_code == 403
    assert "marker" not in any_log.getvalue()
    assert "Origin checking failed" in any_log.getvalue()


def test_a_strange_host_is_logged_by_the_setting_that_admits_it(any_log, client):
    assert client.get("/greet/marker", headers={"host": "marker.test"}).status_code == 400
    assert "marker" not in any_log.getvalue()
    assert "DAYBOOK_ALLOWED_HOSTS" in any_log.getvalue()


def test_a_traceback_says_what_and_where_and_quotes_nothing(any_log, client):
    client.raise_request_exception = False
    client.get("/fail/marker")
    assert "marker" not in any_log.getvalue()
    assert "ValueError" in any_log.getvalue() and f"{__file__}:" in any_log.getvalue()


def test_a_failed_statement_is_in_neither_our_log_nor_postgresql_s(any_log, db, embedded_stores):
    with pytest.raises(DataError) as failure, connection.cursor() as cursor:
        cursor.execute("SELECT %s::uuid", ["我的 marker"])
    logging.getLogger("memory.tests").error("It failed.", exc_info=failure.value)
    assert b"marker" not in embedded_stores.home.log("postgres").read_bytes()
    assert "marker" not in any_log.getvalue()
    assert "SQLSTATE 22P02" in any_log.getvalue()


def test_a_failed_task_is_logged_by_its_name(any_log):
    runner.start.apply(["marker"])
    assert "marker" not in any_log.getvalue()
    assert "daybook.start" in any_log.getvalue() and "KeyError" in any_log.getvalue()


def test_a_library_keeps_its_own_words_and_none_that_it_was_given(any_log):
    library, given = logging.getLogger("library"), "marker"
    library.warning("Skipped %r after %d tries.", given, 3)
    library.warning(f"Skipped {given}.")
    assert "marker" not in any_log.getvalue()
    assert "Skipped '[left out]' after 3 tries." in any_log.getvalue()
    assert f"See {__file__}:" in any_log.getvalue()


CARELESS_ROLE = """
import os, threading, warnings
from config.runtime import roles

def careless():
    roles.django.setup()
    from ruamel.yaml import YAML
    text = os.environ["TEXT"]
    YAML().load(f"a: &x {text}\\nb: &x 2")
    thread = threading.Thread(target=int, args=[text])
    thread.start()
    thread.join()
    float(text)

roles.run_worker, roles._die_with_parent = careless, lambda: None
roles.main(["worker"])
"""


def test_a_role_s_warnings_and_uncaught_errors_quote_nothing():
    env = child_environment() | {"TEXT": "marker"}
    done = subprocess.run([sys.executable, "-c", CARELESS_ROLE], env=env, capture_output=True, text=True)
    assert "marker" not in done.stdout + done.stderr
    assert "ReusedAnchorWarning" in done.stderr and done.stderr.count("ValueError") == 2


BROKEN_WEB_ROLE = """
import sys
from config.runtime import roles

def load():
    roles.django.setup()
    return lambda environ, start_response: int(environ["PATH_INFO"])

roles._load_application = load
roles.main(["web", "127.0.0.1", sys.argv[1], "1"])
"""


def test_an_error_that_reaches_the_web_server_quotes_nothing(tmp_path):
    port = free_port()

    def fails():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/marker", trust_env=False, timeout=60).status_code == 500

    with (log := tmp_path / "log").open("w") as output:
        command = [sys.executable, "-c", BROKEN_WEB_ROLE, str(port)]
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        with subprocess.Popen(command, env=child_environment(), process_group=0, **streams):  # It ends with its input.
            wait_until(fails)
            wait_until(lambda: "raised an exception" in log.read_text())
    assert "marker" not in log.read_text()
    assert "in <lambda>" in log.read_text()
