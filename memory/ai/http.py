"""Sends a request with one deadline for all of it. A socket's timeout won't do, as it starts again with each byte."""

import asyncio
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx

from memory.core import admission


class TimedOut(Exception):
    pass


class Unreachable(Exception):
    pass


class Oversized(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes  # Empty unless it is a success.


_starting = threading.Lock()


def post_json(base_url: str, path: str, body: Mapping[str, Any], *, key: str, seconds: float, most_bytes: int) -> Reply:
    with _starting:
        loop, client = _client()
    base = httpx.URL(base_url)
    request = client.build_request(
        "POST",
        base.copy_with(path=f"{base.path.rstrip('/')}/{path}"),
        json=body,
        # Some local servers want a key, though any will do. A compressed piece could unpack to far over the limit.
        headers={"Authorization": f"Bearer {key or 'none'}", "Accept-Encoding": "identity"},
    )
    with admission.stand_aside():
        return asyncio.run_coroutine_threadsafe(_send(client, request, seconds, most_bytes), loop).result()


async def _send(client: httpx.AsyncClient, request: httpx.Request, seconds: float, most_bytes: int) -> Reply:
    try:
        async with asyncio.timeout(seconds):
            response = await client.send(request, stream=True)
            try:
                body = await _read(response, most_bytes) if response.is_success else b""
            finally:
                await response.aclose()
    except TimeoutError:
        raise TimedOut from None
    except httpx.RequestError:
        raise Unreachable from None
    return Reply(response.status_code, response.headers, body)


async def _read(response: httpx.Response, most_bytes: int) -> bytes:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > most_bytes:
            raise Oversized
    return bytes(body)


@cache
def _client() -> tuple[asyncio.AbstractEventLoop, httpx.AsyncClient]:
    """The process has one event loop and one client, so that connections are kept between requests."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    trusted = httpx.create_ssl_context()
    trusted.load_default_certs()  # An organisation's own authority is in the system's store.
    return loop, httpx.AsyncClient(verify=trusted, timeout=None, follow_redirects=True)
