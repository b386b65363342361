"""A request, described once and sent by either client."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

if TYPE_CHECKING:
    from daybook_client.clients import AsyncDaybook, Daybook

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Call(Generic[R]):
    """`fields` go in the query of a GET or DELETE, and otherwise in the body."""

    method: str
    path: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    all_pages: bool = False  # Gives the `results` of every page, as one list.
    idempotency_key: str | None = None
    repeatable: bool = True  # False where the server ignores the idempotency key, and a second try has a cost.
    root: str = "/api/v1"
    headers: Mapping[str, str] = field(default_factory=dict)
    read: Callable[[Any], R] | None = None  # Makes the result from the reply.


class endpoint(Generic[P, R]):
    """Makes a method that returns a `Call` give its reply: directly on `Daybook`, to be awaited on `AsyncDaybook`."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Call[R]]) -> None:
        self._describe = describe

    @overload
    def __get__(self, client: "Daybook", owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, client: "AsyncDaybook", owner: type) -> Callable[P, Awaitable[R]]: ...
    def __get__(self, client: Any, owner: type) -> Callable[P, Any]:
        def method(*args: P.args, **kwargs: P.kwargs) -> Any:
            return client.send(self._describe(client, *args, **kwargs))

        return wraps(self._describe.__get__(client, owner))(method)


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
