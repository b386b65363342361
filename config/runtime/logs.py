"""This module formats log lines as text or JSON. `redaction` keeps users' text out of both."""

import json
import logging.config
import sys
import threading
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from config.runtime import redaction

request_id: ContextVar[str] = ContextVar("request_id", default="")

logger = logging.getLogger(__name__)


def configure(config: dict[str, Any]) -> None:
    logging.config.dictConfig(config)
    # Python would print a warning whole, and also the arguments of a line that it fails to write.
    logging.captureWarnings(True)
    logging.raiseExceptions = False


def log_uncaught_errors() -> None:
    """Replaces Python's own report of an uncaught error, which has the exception's message."""

    def log(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logger.error("An error was not handled.", exc_info=error)

    sys.excepthook = lambda kind, error, stack: log(error)
    threading.excepthook = lambda report: log(report.exc_value)
    sys.unraisablehook = lambda report: log(report.exc_value)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        request = f" [{request_id.get()}]" if request_id.get() else ""
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}{request} {redaction.message(record)}"]
        for depth, error in enumerate(redaction.errors(record)):
            lines.append(f"{'Caused by ' if depth else ''}{redaction.describe(error)}")
            lines += (f"  {frame}" for frame in redaction.stack(error))
        return "\n".join(lines)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            **({"request_id": request_id.get()} if request_id.get() else {}),
            **getattr(record, "fields", {}),
        }
        if errors := redaction.errors(record):
            line["exception"] = type(errors[0]).__name__
            line["causes"] = [redaction.describe(error) for error in errors]
            line["stack"] = redaction.stack(errors[0])
        return json.dumps({**line, "message": redaction.message(record)})
