import socket

import pytest

from config.management.commands.serve import allowed_hosts
from config.runtime.errors import StartupError
from config.runtime.listener import Listener, resolve


def test_a_port_is_in_use_even_when_its_holder_would_share_it():
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as holder:
        listener = resolve("localhost", holder.getsockname()[1])
        with pytest.raises(StartupError, match=f"Port {listener.port} is already in use"):
            listener.check_free()
    listener.check_free()


@pytest.mark.parametrize("port", [-1, 0, 65536])
def test_an_impossible_port_is_refused(port):
    with pytest.raises(StartupError, match="--port must be"):
        resolve("127.0.0.1", port)


@pytest.mark.parametrize(
    ("address", "url"), [("0.0.0.0", "http://127.0.0.1:80"), ("::", "http://[::1]:80"), ("::1", "http://[::1]:80")]
)
def test_the_printed_address_is_one_that_a_browser_opens(address, url):
    assert Listener(address, 80).url == url


@pytest.mark.parametrize(
    ("address", "public_url", "hosts"),
    [("127.0.0.2", "", "127.0.0.2"), ("0.0.0.0", "", "*"), ("0.0.0.0", "https://daybook.example", "127.0.0.1")],
)
def test_any_name_is_answered_only_when_none_is_known(settings, address, public_url, hosts):
    settings.DAYBOOK_PUBLIC_URL = public_url
    assert allowed_hosts(Listener(address, 80)) == hosts
