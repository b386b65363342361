import socket

import pytest

from daybook_client import servers
from memory.identity.keys import create_key


@pytest.fixture(autouse=True)
def _away_from_the_real_home(home):
    """The client falls back on saved keys."""


@pytest.fixture
def saved(live_server, owner):
    """The running server and a write key of the owner's, as `daybook connect` leaves them."""
    server = servers.Server(live_server.url, create_key(owner, name="laptop", scope="write").secret)
    servers.save(server)
    return server


@pytest.fixture
def port():
    """Ours, and refusing connections. After `listen()` it takes them and never answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.fixture
def down(port):
    server = servers.Server(f"http://127.0.0.1:{port.getsockname()[1]}", "dbk_test")
    servers.save(server)
    return server
