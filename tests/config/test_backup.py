"""The round trip is in test_serve.py."""

import json
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command

from config.runtime import backup, locks
from config.runtime.home import Home


def write_zip(file, **changes):
    manifest = {"format": 1, "made_at": "2026-01-01T00:00:00+00:00", "migrations": [], **changes}
    with ZipFile(file, "w") as archive:
        archive.writestr(backup.MANIFEST, json.dumps(manifest))
        archive.writestr(backup.SECRET_KEY, "key")
        archive.writestr(backup.DUMP, "the rows")


@pytest.mark.parametrize("changes", [{"format": 2}, {"migrations": ["memory.9999_future"]}])
def test_a_backup_from_a_newer_version_is_refused(tmp_path, changes):
    write_zip(tmp_path / "backup.zip", **changes)
    with pytest.raises(CommandError, match="newer Daybook"):
        call_command("restore", tmp_path / "backup.zip")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-30], lambda data: data.replace(b"the rows", b"the r0ws")],
    ids=["empty", "cut short", "altered"],
)
def test_a_damaged_backup_is_refused(tmp_path, damage):
    write_zip(file := tmp_path / "backup.zip")
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(CommandError, match="is damaged"):
        call_command("restore", file)


def test_a_backup_under_another_key_than_the_configured_one_is_refused(tmp_path, settings, monkeypatch):
    monkeypatch.setenv("DAYBOOK_SECRET_KEY", settings.SECRET_KEY)
    write_zip(tmp_path / "backup.zip")
    with pytest.raises(CommandError, match="the backup's own key"):
        call_command("restore", tmp_path / "backup.zip")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", tmp_path / "absent.zip")


def test_a_running_installation_is_not_replaced(tmp_path, settings):
    with locks.acquire(Home(settings.DAYBOOK_HOME).lock("serve")), pytest.raises(CommandError, match="stop it before"):
        call_command("restore", tmp_path / "backup.zip")


def test_an_empty_installation_is_not_passed_off_as_backed_up(db, tmp_path):
    with pytest.raises(CommandError, match="check DAYBOOK_HOME"):
        call_command("backup", tmp_path / "backup.zip")
