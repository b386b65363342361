import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import date
from typing import Any, Self, TypeVar
from urllib.parse import quote
from uuid import UUID, uuid4

import httpx
import tenacity

from daybook_client import servers
from daybook_client.calls import Call
from daybook_client.errors import DaybookError, Unreachable
from daybook_client.routes import Routes

R = TypeVar("R")

PAGE_SIZE = 500
LONGEST_PAUSE = 30


class _Connection(Routes):
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        user: str | None = None,
        timezone: str | None = None,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        """`url` and `key` default to DAYBOOK_URL and DAYBOOK_KEY, then to what `daybook connect` saved.

        A delegate key names its end user in `user`.
        """
        server = servers.choose(url, key)
        self.url, self._key = server.url, server.key
        self._user, self._timezone, self._retries = user, timezone, retries
        self._open(timeout)

    def _open(self, timeout: float) -> None:
        raise NotImplementedError

    def for_user(self, user: str, *, timezone: str | None = None) -> Self:
        """The same connections, acting for another of an application's users."""
        other = copy(self)
        other._user, other._timezone = user, timezone
        return other

    def _request(self, call: Call[Any], next_page: str | None) -> dict[str, Any]:
        """Built once for all attempts, so that a POST keeps its idempotency key."""
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Daybook-User": self._user and _as_header(self._user),
            "Daybook-Timezone": self._timezone or None,
            **call.headers,
        }
        request: dict[str, Any] = {"method": call.method, "url": f"{self.url}{call.root}{call.path}"}
        if next_page:
            # Only its query: the key goes to no other address than the one that it was given for.
            request["params"] = httpx.URL(next_page).params
        elif call.method in ("GET", "DELETE"):
            request["params"] = {**call.fields, **({"limit": PAGE_SIZE} if call.all_pages else {})}
        else:
            request["content"] = json.dumps(call.fields, default=_jsonable).encode()
            headers["Content-Type"] = "application/json"
        if call.method == "POST":
            headers["Idempotency-Key"] = _as_header(call.idempotency_key or uuid4().hex)
        return {**request, "headers": {name: value.encode() for name, value in headers.items() if value is not None}}

    def _retry_policy(self, call: Call[Any]) -> dict[str, Any]:
        def is_worth_retrying(error: BaseException) -> bool:
            if not isinstance(error, DaybookError):
                return False
            if error.status == 429 or isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout):
                return error.retry_after <= LONGEST_PAUSE
            # It may have been applied. Repeated, a PATCH or DELETE would then report a conflict that isn't one.
            is_safe = call.repeatable and call.method in ("GET", "POST", "PUT")
            return is_safe and (isinstance(error, Unreachable) or error.status in (502, 503, 504))

        def pause(state: tenacity.RetryCallState) -> float:
            asked: float = getattr(state.outcome and state.outcome.exception(), "retry_after", 0)
            return asked or tenacity.wait_random_exponential(multiplier=0.5, max=LONGEST_PAUSE)(state)

        stop = tenacity.stop_after_attempt(self._retries + 1)
        return {"retry": tenacity.retry_if_exception(is_worth_retrying), "wait": pause, "stop": stop, "reraise": True}

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
            raise DaybookError(f"The address {self.url}, the key or the user is malformed.", code="malformed") from None
        except httpx.RequestError as error:
            raise Unreachable(
                f"Daybook at {self.url} isn't answering ({type(error).__name__}).", code="unreachable"
            ) from error


class Daybook(_Connection):
    def _open(self, timeout: float) -> None:
        self._http = httpx.Client(timeout=timeout)

    def send(self, call: Call[R]) -> R:
        rows: Any = []
        next_page = None
        while True:
            reply = tenacity.Retrying(**self._retry_policy(call))(self._attempt, self._request(call, next_page))
            rows = [*rows, *reply["results"]] if call.all_pages else reply
            if not call.all_pages or not (next_page := reply.get("next")):
                return call.read(rows) if call.read else rows

    def _attempt(self, request: dict[str, Any]) -> Any:
        with self._reaching():
            return _read(self._http.request(**request))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncDaybook(_Connection):
    def _open(self, timeout: float) -> None:
        self._http = httpx.AsyncClient(timeout=timeout)

    async def send(self, call: Call[R]) -> R:
        rows: Any = []
        next_page = None
        while True:
            reply: Any = await tenacity.AsyncRetrying(**self._retry_policy(call))(
                self._attempt, self._request(call, next_page)
            )
            rows = [*rows, *reply["results"]] if call.all_pages else reply
            if not call.all_pages or not (next_page := reply.get("next")):
                return call.read(rows) if call.read else rows

    async def _attempt(self, request: dict[str, Any]) -> Any:
        with self._reaching():
            return _read(await self._http.request(**request))

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


def _as_header(text: str) -> str:
    """As it is where a header can carry it, and otherwise as RFC 8187 spells it."""
    is_plain = text.isascii() and text.isprintable() and text == text.strip() and not text.upper().startswith("UTF-8''")
    return text if is_plain else f"UTF-8''{quote(text, safe='')}"


def _read(response: httpx.Response) -> Any:
    if response.status_code == 204:
        return None
    is_json = response.headers.get("Content-Type", "").startswith("application/json")
    if response.is_success and is_json:
        return response.json()
    body = response.json() if is_json else {}
    wait = response.headers.get("Retry-After", "")
    raise DaybookError(
        body.get("message") or f"{response.url.host} answered {response.status_code}, and not as Daybook's API does.",
        status=response.status_code,
        code=body.get("code", ""),
        details=body.get("details"),
        retry_after=int(wait) if wait.isdecimal() else 0,
    )


def _jsonable(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if hasattr(value, "model_dump"):  # A message of the OpenAI or Anthropic SDK.
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"{type(value).__name__} can't be sent as JSON.")
