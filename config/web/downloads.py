"""A streamed reply is made at its own pace, so that a slow reader holds no place and no database snapshot."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile

from django.db import connection
from django.http import StreamingHttpResponse

from memory.core.admission import Place

logger = logging.getLogger(__name__)

SILENT_SECONDS = 60
PIECE_BYTES = 2**16


class Download:
    """One thread writes the reply to a temporary file, and the server's thread sends what is there."""

    def __init__(self, response: StreamingHttpResponse, place: Place) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._changed = threading.Condition()
        self._made = self._sent = 0
        self._is_whole = False
        connection.close()
        threading.Thread(target=self._make, args=(response, place), name="download", daemon=True).start()

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._next_piece, b"")

    def close(self) -> None:
        with self._changed, suppress(OSError):  # On a full disk it can't flush, but closes.
            self._changed.notify_all()
            self._file.close()

    def _next_piece(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._sent < self._made or self._is_whole or self._file.closed)
            if self._file.closed:
                raise ConnectionAbortedError("The download was cut short.")
            piece = os.pread(self._file.fileno(), min(PIECE_BYTES, self._made - self._sent), self._sent)
            self._sent += len(piece)
            self._changed.notify_all()
            return piece

    def _make(self, response: StreamingHttpResponse, place: Place) -> None:
        try:
            for chunk in response:
                with self._changed:
                    if self._file.closed:
                        break
                    if self._sent == self._made:  # A reader that keeps up takes no disk.
                        self._made = self._sent = self._file.truncate(self._file.seek(0))
                    self._made += self._file.write(chunk)
                    self._file.flush()
                    self._changed.notify_all()
        except Exception:
            logger.exception("A download could not be made.")
            self.close()
        finally:
            try:
                response.close()  # It gives this thread's connection back.
            finally:
                place.leave()
                self._keep_while_read()

    def _keep_while_read(self) -> None:
        with self._changed:
            self._is_whole = True
            self._changed.notify_all()
            while not self._file.closed and self._changed.wait(SILENT_SECONDS):
                pass
        self.close()
