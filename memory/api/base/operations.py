from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC
from functools import cache
from typing import Any, Literal

from django.utils import timezone
from rest_framework.serializers import Serializer, ValidationError

from memory.api.base.fields import Input, PageQuery
from memory.api.base.paging import SortKeyAt, read_page
from memory.core.errors import Invalid
from memory.identity.access import Actor

MOST_PROBLEMS = 100


@dataclass(frozen=True)
class Operation:
    """An operation is one method of one route. It checks the input, calls the service and shapes the result.

    The call is `service(actor, **url_parts, **input)`.
    A list is an operation whose `query` is a `PageQuery`: its service returns an ordered queryset or list, uncut.
    With no `reply`, the service returns None (204) or a ready Django response, such as a file.
    """

    service: Callable[..., Any]
    summary: str
    query: type[Input] = Input
    body: type[Input] | None = None
    reply: type[Serializer[Any]] | None = None
    status: int = 200
    multipart: bool = False
    # A file's media type, for a service that returns one.
    produces: str = ""
    # Who the service gets: an Actor; an Actor or a Delegate; or, with no login, the Django request.
    caller: Literal["user", "user_or_application", "anyone"] = "user"
    # Reply fields that are never stored for an Idempotency-Key.
    secrets: tuple[str, ...] = ()
    # A POST that changes nothing sets this to False, and a repeat is then simply answered again.
    stores_reply: bool = True
    # A list that puts the last changed row first needs this to page without skipping.
    sort_key_at: SortKeyAt | None = None

    @property
    def is_list(self) -> bool:
        return issubclass(self.query, PageQuery)

    def arguments(self, caller: object, *, query: Mapping[str, Any], body: Any) -> dict[str, Any]:
        with timezone.override(caller.zone if isinstance(caller, Actor) else UTC):
            return {**_checked(self.query, query), **_checked(self.body or Input, body)}

    def call(self, caller: object, arguments: dict[str, Any]) -> Any:
        """For a list, `next` is the next page's cursor."""
        if not self.is_list:
            return self._shaped(self.service(caller, **arguments))
        filters = dict(arguments)
        place = {name: filters.pop(name, None) for name in ("limit", "offset", "cursor")}
        page = read_page(self.service(caller, **filters), **place, sort_key_at=self.sort_key_at)
        return {"results": [*map(self._shaped, page.rows)], "next": page.next}

    def _shaped(self, result: Any) -> Any:
        return _serializer(self.reply).to_representation(result) if self.reply else result


def _checked(shape: type[Input], data: Any) -> dict[str, Any]:
    if shape is Input and not data:
        return {}
    if not isinstance(data, Mapping):
        raise Invalid("body", "Must be a JSON object.")
    try:
        return dict(_serializer(shape).run_validation(data))
    except ValidationError as refusal:
        problems = dict(_flattened(refusal.detail, "")[:MOST_PROBLEMS])
        field, reasons = next(iter(problems.items()))
        error = Invalid(field, " ".join(reasons))
        error.details = problems
        raise error from None


@cache
def _serializer(shape: type[Serializer[Any]]) -> Serializer[Any]:
    """Each serializer is made once, since making its fields takes longer than using them."""
    return shape()


def _flattened(errors: Any, path: str) -> list[tuple[str, list[str]]]:
    """Lists DRF's nested errors by paths such as "messages.0.role"."""
    if isinstance(errors, list) and all(isinstance(error, str) for error in errors):
        return [(path or "body", [str(error) for error in errors])] if errors else []
    children = errors.items() if isinstance(errors, Mapping) else enumerate(errors)
    return [
        problem
        for name, child in children
        for problem in _flattened(child, path if name == "non_field_errors" else f"{path}.{name}".lstrip("."))
    ]
