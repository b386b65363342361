"""This module reads environment variables. An empty one means its default, and a bad one is refused by name."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name) or default


def parsed(name: str, default: T, parse: Callable[[str], T | None], *, must_be: str) -> T:
    """`parse` refuses a value by returning None or raising ValueError."""
    if not (given := text(name).strip()):
        return default
    with suppress(ValueError):
        if (value := parse(given)) is not None:
            return value
    raise ImproperlyConfigured(f"{name} must be {must_be}.")


def whole(name: str, default: int, *, least: int = 0) -> int:
    must_be = f"a whole number, {least} or more"
    return parsed(name, default, lambda given: int(given) if int(given) >= least else None, must_be=must_be)


def number(name: str, default: float) -> float:
    return float(matching(name, r"\d*\.?\d+", must_be="a number, 0 or more") or default)


def flag(name: str, default: bool) -> bool:
    return parsed(name, default, lambda given: _FLAGS.get(given.lower()), must_be="true or false")


def choice(name: str, default: str, *others: str) -> str:
    choices = {value: value for value in (default, *others)}
    return parsed(name, default, lambda given: choices.get(given.lower()), must_be=f"one of {', '.join(choices)}")


def matching(name: str, pattern: str, *, must_be: str) -> str:
    return parsed(name, "", lambda given: given if re.fullmatch(pattern, given) else None, must_be=must_be)


def web_address(name: str, *, like: str) -> str:
    return matching(name, r"https?://\S+", must_be=f"an address such as {like}")


def json_object(name: str) -> dict[str, Any]:
    def parse(given: str) -> dict[str, Any] | None:
        return found if isinstance(found := json.loads(given), dict) else None

    return parsed(name, {}, parse, must_be="a JSON object")


def directory(name: str, default: Path) -> Path:
    return Path(text(name) or default).expanduser().resolve()


def model(name: str, default: str) -> str:
    """Returns the model's name, or "" if it is turned off with `none`."""
    value = text(name, default)
    return "" if value.lower() == "none" else value
