"""Empties the spool, oldest first. Hooks may do so side by side: the server applies each idempotency key once."""

import sys
from datetime import UTC, datetime, timedelta

from daybook_client.clients import Daybook
from daybook_client.errors import DaybookError
from daybook_client.hooks import spool
from daybook_client.hooks.spool import Request

# Time to replace a key that was revoked. Its user may have been erased, so turns don't wait for ever.
WAIT_FOR_A_KEY = timedelta(days=7)


def send_waiting(daybook: Daybook) -> None:
    """Raises at the first request that may succeed later, which keeps its place."""
    while True:
        with spool.opened(daybook.url) as waiting:
            request = waiting.oldest()
        if request is None:
            return
        refusal = _send(daybook, request)
        with spool.opened(daybook.url) as waiting:
            if refusal and "messages" in request.body:
                print(f"Daybook refused a turn ({refusal}), so it was not recorded.", file=sys.stderr)
                waiting.drop_refused(request, refusal)
            else:
                waiting.remove(request)


def tell_refusals(url: str) -> str:
    """For the person, once."""
    with spool.opened(url) as waiting:
        reasons = waiting.take_refusals()
    if not reasons:
        return ""
    return f"Daybook refused {len(reasons)} of your earlier turns ({', '.join(sorted(set(reasons)))}); none is kept."


def _send(daybook: Daybook, request: Request) -> str | None:
    """Returns the code of a final refusal. Its message may quote the turn."""
    try:
        daybook.request("POST", request.path, idempotency_key=request.key, **request.body)
    except DaybookError as error:
        if error.status == 413:  # From a proxy too, or the turn would hold up all others for good.
            return "too_large"
        if not error.code:  # A proxy's other answers say nothing about the request.
            raise
        if error.status == 404 and request.body.get("project"):
            return _send(daybook, Request(request.key, request.path, request.body | {"project": None}))
        if error.status == 400 or (error.status == 401 and _has_waited_too_long(request)):
            return error.code
        # 409: it was applied before. 403: the key only reads, so its owner doesn't want turns recorded.
        if error.status not in (403, 409):
            raise
    return None


def _has_waited_too_long(request: Request) -> bool:
    """The end of a conversation has no time. It goes too, since it would shield the turns behind it."""
    at = request.body.get("at")
    return at is None or datetime.fromisoformat(at) < datetime.now(UTC) - WAIT_FOR_A_KEY
