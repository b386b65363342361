"""This module decides what a log may say of a record.

Libraries and exceptions quote whatever they were given, so only what is known to hold no user's text is let through.
"""

import os
import re
import traceback
from collections.abc import Mapping
from logging import LogRecord

import psycopg
from django.core.exceptions import DisallowedHost, ImproperlyConfigured

from memory.core.errors import DaybookError

LEFT_OUT = "[left out]"
# These loggers are ours, or only see the broker, whose messages hold job names and ids.
_TRUSTED_LOGGERS = re.compile(r"(config|contexts|daybook|memory|reflection|kombu|celery\.(beat|worker\.consumer))\b")
_SAFE_TASK_FIELDS = ("name", "id", "description")
# Of a preformatted message, the part that says where: a warning's line and class, and the stack that granian prints.
_SAFE_BEGINNINGS = {
    "py.warnings": re.compile(r".*?:\d+: \w+"),
    "_granian": re.compile(r"Application callable raised an exception(\nTraceback.*(\n  .*)*)?"),
}


def message(record: LogRecord) -> str:
    """Call it while the record is being logged, since it looks at the stack."""
    failures = errors(record)
    if _TRUSTED_LOGGERS.match(record.name):
        said = record.getMessage()
        for error in failures:
            for quotation in filter(None, (repr(error), str(error))):
                said = said.replace(quotation, type(error).__name__)
        return said
    if record.name == "django.request":
        return "The request failed."
    if any(isinstance(error, DisallowedHost) for error in failures):
        return "A request named a host that is not in DAYBOOK_ALLOWED_HOSTS."
    if record.name == "django.security.csrf" and isinstance(record.args, tuple) and record.args:
        return f"A form was refused: {str(record.args[0]).partition(' - ')[0]}"  # A header's value follows the dash.
    if record.name == "celery.app.trace" and isinstance(record.args, Mapping):
        return " ".join(["Task", *(str(record.args[name]) for name in _SAFE_TASK_FIELDS if name in record.args)])
    for name, beginning in _SAFE_BEGINNINGS.items():
        if record.name.startswith(name) and (found := beginning.match(record.getMessage())):
            return found[0]
    return _without_values(record) or f"{LEFT_OUT} See {record.pathname}:{record.lineno}."


def errors(record: LogRecord) -> list[BaseException]:
    """Returns the record's exception, and then those that led to it."""
    chain: list[BaseException] = []
    error = record.exc_info[1] if record.exc_info else None
    while error is not None and error not in chain:
        chain.append(error)
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return chain


def describe(error: BaseException) -> str:
    """Returns the error's type, with what can be told without its message."""
    facts: tuple[str | None, ...] = ()
    match error:
        case DaybookError():
            facts = (error.code,)
        case psycopg.Error() if error.sqlstate:
            facts = (f"SQLSTATE {error.sqlstate}", error.diag.table_name, error.diag.constraint_name)
        case OSError(errno=int(number)):
            facts = (os.strerror(number),)
        case psycopg.OperationalError() | ImportError() | ImproperlyConfigured():  # About the installation.
            facts = (str(error).partition("\n")[0],)
    return ": ".join(filter(None, (type(error).__name__, *facts)))


def stack(error: BaseException) -> list[str]:
    frames = traceback.walk_tb(error.__traceback__)
    return [f"{frame.f_code.co_filename}:{number} {frame.f_code.co_name}" for frame, number in frames]


def _without_values(record: LogRecord) -> str | None:
    """Returns a library's message if it is a literal in the calling code, with only numbers and errors filled in."""
    callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
    if not isinstance(record.msg, str) or not any(record.msg in code.co_consts for code in callers):
        return None
    if isinstance(record.args, tuple) and record.args:
        return record.msg % tuple(map(_harmless, record.args))
    return record.msg


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return describe(value)
    return value if isinstance(value, int | float) else LEFT_OUT
