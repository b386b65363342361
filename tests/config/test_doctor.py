"""A healthy installation is examined in test_roles.py."""

from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from config.runtime import doctor


def test_each_fault_comes_with_its_remedy(db, llm, settings, tmp_path, monkeypatch):
    settings.DAYBOOK_VALKEY_URL = f"unix://{tmp_path}/absent.sock"
    settings.CELERY_BROKER_URL = f"redis+socket://{tmp_path}/absent.sock"
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = "nobody/no-such-model"
    settings.DAYBOOK_EXTRACTION_ENCODER, settings.DAYBOOK_CACHE_DIR = "nobody/no-such-model", tmp_path
    llm.script(401)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=2**20))
    faults = "broker, cache, worker, beat, embedder, extraction encoder, language model, disk"
    with pytest.raises(CommandError, match=rf"attention: {faults}\.$"):
        call_command("doctor", stdout=(output := StringIO()))
    assert "ok   Database" in output.getvalue()
    assert "fetched when a call first needs it" in output.getvalue()
    assert "FAIL Broker: is not running. Start Daybook with `daybook serve`" in output.getvalue()


def test_the_broker_is_checked_apart_from_the_cache(valkey, settings, tmp_path):
    settings.CELERY_BROKER_URL = f"redis+socket://{tmp_path}/absent.sock"
    assert doctor.check_broker().remedy
    assert not doctor.check_cache().remedy


def test_a_home_that_does_not_exist_is_a_finding(settings, tmp_path):
    settings.DAYBOOK_HOME = tmp_path / "absent"
    assert "does not exist" in doctor.check_disk().state
