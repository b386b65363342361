"""A request's whole body is taken before Django sees the request, and so before it holds a place or a connection."""

import io
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any
from wsgiref.types import InputStream, WSGIEnvironment

from django.conf import settings
from django.core.exceptions import RequestDataTooBig

from memory.core import disk
from memory.core.errors import DaybookError, Invalid, TooLarge
from memory.transfer.uploads.handlers import ENVELOPE_BYTES

SILENT_SECONDS = 60
# This is enough for a login. More is taken only from someone who has shown credentials.
LARGEST_ANONYMOUS_BODY = 128 * 2**10
LARGEST_CHUNKED_BODY = 32 * 2**20
IN_MEMORY_BYTES = 2**20
SEGMENT_BYTES = 64 * 2**20
SMALLEST_READ, LARGEST_READ = 2**10, 2**16
# An import passes through a temporary file, the database's log and its tables.
COPIES_OF_AN_UPLOAD = 3

# The server's `read` has no timeout, so another thread calls it. It ends when the client hangs up.
_readers = ThreadPoolExecutor(max_workers=sys.maxsize, thread_name_prefix="body")


class TimedOut(DaybookError):
    status = 408
    code = "timeout"


class Body(io.RawIOBase):
    """A body is kept in segments that go as they are read, so that Django's copy of an upload takes no more disk."""

    def __init__(self, source: InputStream) -> None:
        self.size = 0
        self._source = source
        self._segments: deque[IO[bytes]] = deque()
        self._heard_at = time.monotonic()

    def receive(self, size: int) -> None:
        """Reads until the body holds `size` bytes, or the client has no more."""
        self._heard_at = time.monotonic()
        reading = _readers.submit(self._copy, size)
        while not wait([reading], self._heard_at + SILENT_SECONDS - time.monotonic()).done:
            if time.monotonic() >= self._heard_at + SILENT_SECONDS:
                raise TimedOut(f"The request's body stopped arriving for {SILENT_SECONDS} seconds.")
        reading.result()

    def _copy(self, size: int) -> None:
        piece = SMALLEST_READ
        while self.size < size and (data := self._source.read(min(piece, size - self.size))) and not self.closed:
            if not self._segments or self._segments[-1].tell() >= SEGMENT_BYTES:
                self._segments.append(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
            self._segments[-1].write(data)
            self.size += len(data)
            # A read returns only when it is full, so a slow sender gets small ones, to show that it lives.
            now = time.monotonic()
            piece = min(piece * 8, LARGEST_READ) if now - self._heard_at < 0.1 else SMALLEST_READ
            self._heard_at = now

    def rewind(self) -> None:
        for segment in self._segments:
            segment.seek(0)

    def read(self, size: int = -1) -> bytes:
        pieces = []
        while self._segments and size:
            if data := self._segments[0].read(size):
                pieces.append(data)
                size = max(-1, size - len(data))
            else:
                self._segments.popleft().close()
        return b"".join(pieces)

    def close(self) -> None:
        super().close()
        self._segments.clear()  # Dropped, not closed: on a full disk that would fail again, and skip the rest.


class _Refused(io.RawIOBase):
    """This stands in for a refused body. The view decides which refusal comes first: of the caller, or of the size."""

    def readinto(self, buffer: Any) -> int:
        raise RequestDataTooBig("The body is larger than this caller may send.")


def take(environ: WSGIEnvironment, body: Body, *, has_credentials: Callable[[], bool]) -> None:
    """Puts `body`, filled, in the place of the server's stream."""
    if "HTTP_TRANSFER_ENCODING" in environ:
        body.receive(LARGEST_ANONYMOUS_BODY + 1)
        is_taken = body.size <= LARGEST_ANONYMOUS_BODY
        if not is_taken and (is_taken := has_credentials()):
            body.receive(LARGEST_CHUNKED_BODY + 1)
        if body.size > LARGEST_CHUNKED_BODY:
            raise TooLarge(f"A body over {LARGEST_CHUNKED_BODY // 2**20} MB needs a Content-Length header.")
        # Django takes a request without Content-Length for an empty one.
        environ["CONTENT_LENGTH"] = str(body.size)
    elif length := int(environ.get("CONTENT_LENGTH") or 0):
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        limit = settings.DAYBOOK_MAX_IMPORT_BYTES + ENVELOPE_BYTES if is_upload else settings.DAYBOOK_MAX_REQUEST_BYTES
        if is_taken := length <= LARGEST_ANONYMOUS_BODY or (length <= limit and has_credentials()):
            if length > IN_MEMORY_BYTES:
                _check_room(length, is_upload=is_upload)
            body.receive(length)
            if body.size < length:
                raise Invalid("body", "It ended before its Content-Length.")
    else:
        return
    body.rewind()
    environ["wsgi.input"] = body if is_taken else _Refused()


def _check_room(length: int, *, is_upload: bool) -> None:
    if not disk.has_room(gettempdir(), length) or (is_upload and disk.is_low(after=length * COPIES_OF_AN_UPLOAD)):
        raise disk.DiskFull
