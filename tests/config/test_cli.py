import subprocess
import sys
from contextlib import nullcontext

import pytest

from config import cli
from config.runtime import database
from config.runtime.interpreter import child_environment
from memory.core.errors import Conflict


@pytest.fixture
def daybook(monkeypatch, capsys, settings):
    """Runs the command in this process, and fails if it reaches for a database."""
    monkeypatch.setattr(database, "running_stores", lambda: pytest.fail("It started the database."))
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.setattr(cli.logs, "log_uncaught_errors", lambda: None)
    settings.DATABASE_ROUTERS = []

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["daybook", *arguments])
        status = 0
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run


def test_help_lists_only_our_commands(daybook):
    status, output = daybook("--help")
    assert status == 0
    assert "\n  serve " in output
    assert "\n  user " in output
    assert "dumpdata" not in output


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["check"], 0, "no issues"),
        (["help", "user"], 0, "usage: daybook user"),
        (["user", "add"], 2, "arguments are required"),
        (["sevre"], 2, "did you mean `serve`?"),
    ],
)
def test_these_need_no_database(daybook, arguments, status, words):
    found_status, output = daybook(*arguments)
    assert found_status == status
    assert words in output


def test_a_domain_error_is_one_sentence(daybook, monkeypatch):
    def refuse(*args, **options):
        raise Conflict("That name is taken.")

    monkeypatch.setattr("django.core.management.commands.check.Command.handle", refuse)
    assert daybook("check") == (1, "That name is taken.\n")


def test_a_backup_is_of_the_database_as_it_stands(daybook, db, monkeypatch, tmp_path):
    monkeypatch.setattr(database, "running_stores", nullcontext)
    monkeypatch.setattr(database, "migrate", lambda: pytest.fail("It migrated first."))
    assert "nothing to back up" in daybook("backup", str(tmp_path / "backup.zip"))[1]


def test_the_working_directory_stays_off_the_import_path(tmp_path):
    script = "import os, sys, config.celery; print(os.getcwd() in sys.path)"
    assert (
        subprocess.check_output([sys.executable, "-P", "-c", script], cwd=tmp_path, env=child_environment())
        == b"False\n"
    )
