"""Reads a request's body, and refuses one that is too large, too deep or can't be stored."""

import json
import re
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from memory.core.errors import Invalid, TooLarge
from memory.core.validators import check_storable

DEEPEST = 100
# Checking a value costs far more than parsing it, and a few megabytes hold millions of them.
MOST_VALUES = 250_000
_MAY_BE_UNSTORABLE = re.compile(r"\\u0000|\\u[dD][89a-fA-F]")


def read_json(request: HttpRequest) -> Any:
    limit = settings.DAYBOOK_MAX_REQUEST_BYTES
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise TooLarge(f"The request is larger than the limit of {limit:,} bytes.")
    if not request.body or (request.content_type == "multipart/form-data" and not request.POST and not request.FILES):
        return {}
    return parse_json(request.body)


def parse_json(body: bytes) -> Any:
    try:
        text = body.decode("utf-8-sig")
        data = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise Invalid("body", f"Not valid JSON in UTF-8 ({error}).") from None
    if isinstance(data, dict | list) and (text.count("[") + text.count("{") > DEEPEST or text.count(",") > DEEPEST):
        _check_size(data)
    if _MAY_BE_UNSTORABLE.search(text):
        _check_values(data, [])
    return data


def read_form(request: HttpRequest) -> dict[str, Any]:
    if request.content_type != "multipart/form-data":
        raise Invalid("file", "Send it as multipart/form-data.")
    return {**request.POST.dict(), **request.FILES.dict()}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


def _check_size(data: dict[str, Any] | list[Any]) -> None:
    """Goes level by level, so that a list is counted before its entries are looked at."""
    count = len(data)
    for field, value in data.items() if isinstance(data, dict) else [("body", data)]:
        level = [value]
        for _depth in range(DEEPEST):
            holders = [each for each in level if isinstance(each, dict | list)]
            if (count := count + sum(map(len, holders))) > MOST_VALUES:
                raise TooLarge.of(check_storable("body", field), f"A request may hold at most {MOST_VALUES:,} values.")
            if not (level := [item for each in holders for item in (each.values() if type(each) is dict else each)]):
                break
        else:
            raise Invalid(check_storable("body", field), f"Nested more than {DEEPEST} deep.")


def _check_values(value: Any, path: list[str]) -> None:
    if isinstance(value, str):
        check_storable(".".join(path) or "body", value)
    elif isinstance(value, dict | list):
        for name, child in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(name, path)
            _check_values(child, [*path, str(name)])
