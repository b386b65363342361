import runpy
from pathlib import Path

import pytest
from celery import Celery
from django.core.checks import run_checks
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings

from config.settings import services
from tests.promises.names import settings


@pytest.fixture
def load(monkeypatch):
    def with_environment(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        modules = sorted(Path(services.__file__).parent.glob("[a-z]*.py"))
        return {name: value for module in modules for name, value in runpy.run_path(str(module)).items()}

    return with_environment


def test_external_stores_replace_the_embedded_ones(load):
    assert load()["DAYBOOK_EMBEDDED_STORES"] == ["postgres", "valkey"]
    found = load(
        DATABASE_URL="postgresql://ann:p%40ss@db.example:6432/memory?sslmode=require",
        CELERY_BROKER_URL="redis+socket:///run/valkey.sock?virtual_host=2",
    )
    database = found["DATABASES"]["default"]
    assert found["DAYBOOK_EMBEDDED_STORES"] == []
    assert (database["HOST"], database["PASSWORD"], database["OPTIONS"]["sslmode"]) == ("db.example", "p@ss", "require")
    assert found["DAYBOOK_VALKEY_URL"] == "unix:///run/valkey.sock?db=2"


def test_a_broker_over_tls_must_have_a_trusted_certificate(load):
    found = load(CELERY_BROKER_URL="rediss://valkey.example/0")
    app = Celery(set_as_current=False)
    app.config_from_object(found, namespace="CELERY")
    assert app.connection_for_write().ssl == {"ssl_cert_reqs": "required"}


@pytest.mark.parametrize("url", ["postgres://ann@%2Frun%2Fpg/memory", "postgres://ann@/memory?host=/run/pg"])
def test_a_database_on_a_socket(load, url):
    assert load(DATABASE_URL=url)["DATABASES"]["default"]["HOST"] == "/run/pg"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "sqlite:///daybook.db"),
        ("CELERY_BROKER_URL", "amqp://localhost"),
        ("DAYBOOK_PUBLIC_URL", "daybook.example"),
        ("DAYBOOK_PUBLIC_URL", "https://example.com/daybook"),
        ("DAYBOOK_WEB_THREADS", "0"),
        ("DAYBOOK_WORKER_THREADS", "many"),
        ("DAYBOOK_LOG_FORMAT", "xml"),
        ("DAYBOOK_VALKEY_URL", "valkey:6379"),
        ("DAYBOOK_MAX_TEXT_BYTES", "1MB"),
        ("DAYBOOK_LOCKOUT_FAILURES", "-1"),
        ("DAYBOOK_RATE_LIMIT", "lots"),
        ("DAYBOOK_RATE_LIMIT", "100/month"),
        ("DAYBOOK_MASK_SECRETS", "ture"),
        ("DAYBOOK_LLM_TIMEOUT_SECONDS", "2m"),
        ("DAYBOOK_LLM_OPTIONS", "[1]"),
        ("DAYBOOK_LLM_OPTIONS", "{"),
        ("DAYBOOK_LLM_URL", "localhost:11434"),
        ("DAYBOOK_EMAIL_URL", "mail.example"),
    ],
)
def test_a_bad_setting_is_named(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must"):
        load(**{name: value})


def test_an_empty_setting_means_its_default(load):
    def values(found):
        return {name: found[name] for name in names if name in found}

    names = settings() - {"DAYBOOK_HOME", "DAYBOOK_CACHE_DIR"}
    defaults = values(load())
    assert values(load(**dict.fromkeys(names, ""))) == defaults


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("DAYBOOK_METRICS_TOKEN", "$HOME", "$HOME"),
        ("DAYBOOK_EMBEDDER_QUERY_PREFIX", "query: ", "query: "),
        ("DAYBOOK_MASK_SECRETS", "False\r", False),
        ("DAYBOOK_LLM_RETRY_SECONDS", "0", 0),
        ("DAYBOOK_VERBATIM_ROUNDS", "0", 0),
        ("DAYBOOK_RERANKER", "None", ""),
    ],
)
def test_a_setting_is_read_as_written(load, name, given, value):
    assert load(**{name: given})[name] == value


def test_allowed_hosts_may_have_spaces_between_them(load):
    found = load(DAYBOOK_ALLOWED_HOSTS="a.example, b.example", DAYBOOK_PUBLIC_URL="http://c.example:8080")
    assert found["ALLOWED_HOSTS"][-3:] == ["a.example", "b.example", "c.example"]


def test_a_public_https_address_passes_the_deployment_checks(load, client):
    def complaints():
        return [
            found.id
            for found in run_checks(tags=["security"], include_deployment_checks=True)
            if not found.is_silenced()
        ]

    assert complaints()
    found = load(DAYBOOK_PUBLIC_URL="https://Daybook.example/")
    secure = ("SECURE_", "SESSION_", "CSRF_", "SILENCED_", "ALLOWED_")
    with override_settings(**{name: found[name] for name in found if name.startswith(secure)}):
        assert complaints() == []
        assert client.get("/admin/", headers={"host": "localhost"})["Location"] == "https://Daybook.example/admin/"
        assert client.get("/metrics", headers={"host": "localhost"}).status_code == 404  # Off, and not redirected.
        proxied = client.get("/", headers={"host": "daybook.example", "x-forwarded-proto": "https"})
        assert proxied["Location"] == "/admin/"
