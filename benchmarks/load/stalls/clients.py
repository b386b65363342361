"""Clients that stop sending, or stop reading."""

import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.load.stalls.stage import staged

_FILE = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.jsonl"\r\n\r\n{'
_MULTIPART = "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 50000000"
_JSON = "Content-Type: application/json\r\nContent-Length: 5000"
_FORM = f"Cookie: csrftoken={'a' * 32}\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 5000"


def unfinished_requests(token: str) -> dict[str, str]:
    def post(path: str, headers: str, body: str, *, anonymous: bool = False) -> str:
        login = "" if anonymous else f"Authorization: Bearer {token}\r\n"
        return f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{login}{headers}\r\n\r\n{body}"

    return {
        "JSON bodies": post("/api/v1/notes", _JSON, "{"),
        "chunked bodies": post("/api/v1/notes", "Transfer-Encoding: chunked", "1\r\n{\r\n"),
        "uploads": post("/api/v1/imports", _MULTIPART, _FILE),
        "MCP calls": post("/mcp", _JSON, "{"),
        "login forms": post("/admin/login/", _FORM, "username=", anonymous=True),
        "logins": post("/api/v1/auth/token", _JSON, "{", anonymous=True),
        "headers": "GET /healthz HTTP/1.1\r\nHost: loc",
    }


def unread_export(token: str) -> str:
    return f"GET /api/v1/export HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n"


@contextmanager
def stalled(port: int, request: str, *, count: int) -> Iterator[list[socket.socket]]:
    """Connections that have sent this much, and neither send nor read more."""
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.socket()) for _ in range(count)]
        for connection in connections:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.settimeout(60)
            connection.connect(("127.0.0.1", port))
            connection.sendall(request.encode())
        yield connections


def stalled_clients() -> list[str]:
    with staged() as stage:
        password = secrets.token_urlsafe()
        exporter = stage.server.add_user("exporter", password=password)
        token = stage.server.login("exporter", password).headers["Authorization"].split()[1]
        for what, request in unfinished_requests(token).items():
            for count in (8, 200):
                with stalled(stage.server.port, request, count=count), stage.watched(f"{count} stalled {what}"):
                    time.sleep(1)
        # More than the sockets' buffers hold.
        for _ in range(4):
            exporter.post("/notes", json={"body": secrets.token_urlsafe(600_000)}).raise_for_status()
        with stalled(stage.server.port, unread_export(token), count=24), stage.watched("24 unread exports"):
            time.sleep(10)
        return stage.faults
