"""This module streams the values of a JSON array or of JSON Lines, each with the position to resume from.

Streaming parsers such as ijson can't say at which byte a value ended, and a resumed import needs that.
"""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from memory.transfer.uploads.parts import Part
from memory.transfer.uploads.records import Position

BLOCK_BYTES = 256 * 1024

_ARRAY = re.compile(rb"\s*\[\s*(?:[{\]\"]|null)")
# Objects that aren't one to a line: indented over several, or parted by carriage returns alone.
_LOOSE_OBJECTS = re.compile(rb"\s*\{(?:[ \t]*[\r\n]\s*\"|[^\n]*\}\r\{)")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")
_STRUCTURE = re.compile(rb'\\[\\"]|["{}]')
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Value:
    place: str
    end: Position
    data: Any = None
    fault: str = ""
    blank: bool = False


def read_values(part: Part, start: Position) -> Iterator[Value]:
    if start.offset >= part.size:
        return iter(())
    head, stream = part.head(), part.open()
    stream.seek(start.offset)
    if _ARRAY.match(head) or _LOOSE_OBJECTS.match(head):
        return _read_sequence(part, stream, start, bracketed=bool(_ARRAY.match(head)))
    return _read_lines(part, stream, start)


def _read_lines(part: Part, stream: IO[bytes], start: Position) -> Iterator[Value]:
    limit = settings.DAYBOOK_MAX_IMPORT_RECORD_BYTES
    offset, number = start.offset, start.number
    while line := stream.readline(limit + 1):
        offset, number = offset + len(line), number + 1
        place = part.place(_("line %(number)s") % {"number": number})
        if len(line) > limit:
            offset += _skip_line(stream, line)
            yield Value(place, Position(offset, number), fault=_too_long(limit))
            continue
        try:
            text = line.decode("utf-8-sig").strip()
            yield Value(place, Position(offset, number), _DECODER.decode(text) if text else None, blank=not text)
        except (ValueError, RecursionError) as error:
            yield Value(place, Position(offset, number), fault=_describe(error))


def _skip_line(stream: IO[bytes], piece: bytes) -> int:
    skipped = 0
    while piece and not piece.endswith(b"\n"):
        piece = stream.readline(BLOCK_BYTES)
        skipped += len(piece)
    return skipped


def _read_sequence(part: Part, stream: IO[bytes], start: Position, *, bracketed: bool) -> Iterator[Value]:
    limit = settings.DAYBOOK_MAX_IMPORT_RECORD_BYTES
    # Bytes that aren't UTF-8 survive as surrogates: offsets stay right, and only the messages that hold them are lost.
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    offset, number, text, index = start.offset, start.number, "", 0
    while True:
        place = part.place(_("record %(number)s") % {"number": number + 1})
        begin = gap.end() if (gap := _BETWEEN_VALUES.match(text, index)) else index
        try:
            data, end = _DECODER.raw_decode(text, begin)
        except (ValueError, RecursionError) as error:
            # The value may only be incomplete so far. Doubling what is held keeps the retries linear.
            held = stream.tell() - offset
            if held < limit and (block := stream.read(min(max(BLOCK_BYTES, held), limit - held))):
                text, index = text[index:] + decoder.decode(block), 0
                continue
            if held < limit and begin == len(text) and (not bracketed or "]" in text[index:]):
                return
            is_too_long = held >= limit and _ran_out(error, text)
            if is_too_long and (after := _skip_value(stream, offset + _size(text[index:begin]))):
                decoder.reset()
                offset, number, text, index = stream.seek(after), number + 1, "", 0
                yield Value(place, Position(offset, number), fault=_too_long(limit))
                continue
            reason = _too_long(limit) if is_too_long else _describe(error)
            fault = reason + " " + _("The rest of this file can't be read: it may be damaged or cut short.")
            yield Value(place, Position(part.size, number + 1), fault=fault)
            return
        offset, number, index = offset + _size(text[index:end]), number + 1, end
        yield Value(place, Position(offset, number), data)


def _size(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))


def _skip_value(stream: IO[bytes], start: int) -> int | None:
    """Finds where the object that begins at `start` ends, without holding it in memory."""
    depth, in_string, offset = 0, False, stream.seek(start)
    while block := stream.read(BLOCK_BYTES):
        if (len(block) - len(block.rstrip(b"\\"))) % 2:
            block += stream.read(1)  # An escape stays whole.
        for mark in _STRUCTURE.finditer(block):
            if mark[0] == b'"':
                in_string = not in_string
            elif not in_string and mark[0] in b"{}":
                depth += 1 if mark[0] == b"{" else -1
                if not depth:
                    return offset + mark.end()
        offset += len(block)
    return None


def _ran_out(error: Exception, text: str) -> bool:
    near_the_end = len(text) - len("\\u0000")
    return isinstance(error, json.JSONDecodeError) and (error.pos >= near_the_end or "Unterminated" in error.msg)


def _describe(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return _("Not UTF-8 text. Save the file as UTF-8.")
    if isinstance(error, json.JSONDecodeError):
        return _("Not valid JSON (%(reason)s).") % {"reason": error.msg.removesuffix(" at").removesuffix(" starting")}
    return _("The JSON is nested too deeply, or holds too long a number.")


def _too_long(limit: int) -> str:
    return _("Larger than the limit of %(limit)s for one record.") % {"limit": filesizeformat(limit)}
