"""A healthy installation is examined in test_roles.py."""

from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command


def test_each_fault_comes_with_its_remedy(db, llm, settings, tmp_path, monkeypatch):
    settings.DAYBOOK_VALKEY_URL = f"unix://{tmp_path}/absent.sock"
    settings.DAYBOOK_EMBEDDER = "nobody/no-such-model"
    llm.script(401)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=2**20))
    with pytest.raises(CommandError, match=r"attention: broker, worker, beat, embedder, language model, disk\.$"):
        call_command("doctor", stdout=(output := StringIO()))
    assert "ok   Database" in output.getvalue()
    assert "FAIL Broker: is not running. Start Daybook with `daybook serve`" in output.getvalue()
