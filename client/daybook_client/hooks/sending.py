"""Empties the spool, oldest first. Hooks may do so side by side: the server applies each idempotency key once."""

import sys

from daybook_client.clients import Daybook
from daybook_client.errors import DaybookError
from daybook_client.hooks import spool
from daybook_client.hooks.spool import Request


def send_waiting(daybook: Daybook) -> None:
    """Raises at the first request that may succeed later, which keeps its place."""
    while True:
        with spool.opened(daybook.url) as waiting:
            request = waiting.oldest()
        if request is None:
            return
        refusal = _send(daybook, request)
        with spool.opened(daybook.url) as waiting:
            if refusal:
                print(f"Daybook refused a turn, which is kept in {spool.path()}: {refusal}", file=sys.stderr)
                waiting.set_aside(request, refusal)
            else:
                waiting.remove(request)


def _send(daybook: Daybook, request: Request) -> str | None:
    try:
        daybook.request("POST", request.path, idempotency_key=request.key, **request.body)
    except DaybookError as error:
        if not error.code:  # A proxy's answer says nothing about the request.
            raise
        if error.status == 404 and request.body.get("project"):
            return _send(daybook, Request(request.key, request.path, request.body | {"project": None}))
        if error.status in (400, 413):
            return str(error)
        # 409: it was applied before. 403: the key only reads, so its owner doesn't want turns recorded.
        if error.status not in (403, 409):
            raise
    return None
