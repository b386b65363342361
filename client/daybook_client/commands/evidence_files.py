"""Reads files as records, each with its path and the lines that it takes up."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from daybook_client import DaybookError

Record = dict[str, Any]

MAX_FILE_BYTES = 10_000_000
STANDARD_INPUT = "(standard input)"
# A line this long that stops short of a sentence's end was wrapped, and goes on in the next.
_WRAPPED_LENGTH, _MOST_LINES = 60, 8
_SENTENCE_ENDS = tuple(".!?。！？")


def read_records(paths: Sequence[str], *, form: str | None) -> list[Record]:
    """With no `form`, a file's suffix decides."""
    records: list[Record] = []
    for path in dict.fromkeys(paths):
        name = STANDARD_INPUT if path == "-" else path
        is_jsonl = form == "jsonl" or (form is None and path.lower().endswith((".jsonl", ".ndjson")))
        records += (_json_records if is_jsonl else _text_records)(name, _lines(path, name))
    return records


def _lines(path: str, name: str) -> list[str]:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DaybookError(f"{name}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise DaybookError(f"{name} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    if b"\0" in data:
        raise DaybookError(f"{name} holds a NUL byte, so it is not UTF-8 text. Save it as UTF-8.")
    try:
        return [line.decode("utf-8-sig") for line in data.splitlines()]
    except UnicodeDecodeError:
        raise DaybookError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _text_records(name: str, lines: Sequence[str]) -> Iterator[Record]:
    first = 1
    for last, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        if last - first + 1 < _MOST_LINES and _goes_on(line.strip(), following.strip()):
            continue
        if line.strip():
            text = "\n".join(lines[first - 1 : last])
            yield {"id": f"{name}:{first}-{last}", "text": text, "path": name, "lines": [first, last]}
        first = last + 1


def _goes_on(line: str, following: str) -> bool:
    return len(line) >= _WRAPPED_LENGTH and not line.endswith(_SENTENCE_ENDS) and following[:1].islower()


def _json_records(name: str, lines: Sequence[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise DaybookError(f"{name}, line {number}: not valid JSON. Each line must hold one object.") from None
        # A chat message calls its text "content".
        if isinstance(record, dict) and "text" not in record and "content" in record:
            record["text"] = record.pop("content")
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise DaybookError(f'{name}, line {number}: must be an object with a string in "text".')
        yield {"id": f"{name}:{number}", "path": name, "lines": [number, number], **record}
