from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command

from config.management.commands import user as command
from tests.fixtures.people import PASSWORD

NEW = "another long password"


def type_password(monkeypatch, *typed):
    monkeypatch.setattr(command, "getpass", Mock(side_effect=typed))
    call_command("user", "password", "owner")


def test_a_password_typed_twice_is_set(owner, monkeypatch):
    type_password(monkeypatch, NEW, NEW)
    owner.user.refresh_from_db()
    assert owner.user.check_password(NEW)


@pytest.mark.parametrize(("typed", "cause"), [([NEW, f"{NEW}s"], "differ"), ([EOFError], "--password-stdin")])
def test_a_slip_or_no_terminal_changes_nothing(owner, monkeypatch, typed, cause):
    with pytest.raises(CommandError, match=cause):
        type_password(monkeypatch, *typed)
    owner.user.refresh_from_db()
    assert owner.user.check_password(PASSWORD)
