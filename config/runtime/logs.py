"""Log lines as JSON that hold none of users' text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str] = ContextVar("request_id", default="")


class JsonFormatter(logging.Formatter):
    """An exception appears as its type and stack. Its message often quotes the data that caused it."""

    def format(self, record: logging.LogRecord) -> str:
        # Django's lines about a failed request spell out its path.
        message = "The request failed." if hasattr(record, "request") else record.getMessage()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            **({"request_id": request_id.get()} if request_id.get() else {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            for quotation in filter(None, (repr(error), str(error))):
                message = message.replace(quotation, type(error).__name__)
            frames = traceback.walk_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["stack"] = [f"{frame.f_code.co_filename}:{number} {frame.f_code.co_name}" for frame, number in frames]
        return json.dumps({**line, "message": message})
