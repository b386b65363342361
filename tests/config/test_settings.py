import runpy

import pytest
from django.core.checks import run_checks
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings

from config.settings import services


@pytest.fixture
def load(monkeypatch):
    def with_environment(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(services.__file__)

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
    ],
)
def test_a_bad_setting_is_named(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} must"):
        load(**{name: value})


def test_a_public_https_address_passes_the_deployment_checks(load, client):
    def complaints():
        return [
            found.id
            for found in run_checks(tags=["security"], include_deployment_checks=True)
            if not found.is_silenced()
        ]

    assert complaints()
    found = load(DAYBOOK_PUBLIC_URL="https://Daybook.example/")
    with override_settings(**{name: found[name] for name in found if name.isupper() and name != "DATABASES"}):
        assert complaints() == []
        assert client.get("/admin/", headers={"host": "localhost"})["Location"] == "https://Daybook.example/admin/"
        proxied = client.get("/", headers={"host": "daybook.example", "x-forwarded-proto": "https"})
        assert proxied["Location"] == "/admin/"
