"""Loads every module of tests/fixtures as a plugin, and keeps tests repeatable and off the network."""

import pkgutil

import pytest
from hypothesis import HealthCheck, settings

from tests import fixtures

pytest_plugins = [
    "tests.support.services",
    "tests.support.server",
    *(module.name for module in pkgutil.iter_modules(fixtures.__path__, prefix="tests.fixtures.")),
]
# One plugin may import another before pytest does.
pytest.register_assert_rewrite(*pytest_plugins)

settings.register_profile(
    "daybook",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("daybook")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.option.allow_hosts = "127.0.0.1,::1,localhost"
    config.option.allow_unix_socket = True
