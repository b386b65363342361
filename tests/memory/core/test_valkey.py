import socket

import pytest

from memory.core import ratelimit


def test_only_the_first_request_waits_for_a_valkey_that_hangs(settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.DAYBOOK_VALKEY_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        for _ in range(3):
            ratelimit.count("ann", "1/min")
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
