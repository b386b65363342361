"""This module keeps an import's file in the database, and reads it back as a file."""

import io
from functools import partial
from typing import IO, Any

from django.utils.translation import gettext as _

from memory.core.errors import NotFound
from memory.transfer.uploads.models import Import, UploadChunk

CHUNK_BYTES = 1024**2


def store(upload: Import, file: IO[bytes]) -> None:
    file.seek(0)
    for index, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        UploadChunk.objects.create(upload=upload, index=index, data=data)


def open_stored(upload: Import) -> IO[bytes]:
    return io.BufferedReader(_Chunks(upload))


def discard(upload: Import) -> None:
    upload.chunks.all().delete()
    upload.repeats.all().delete()


class _Chunks(io.RawIOBase):
    def __init__(self, upload: Import) -> None:
        self.upload = upload
        self.position = 0
        self.index, self.data = -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.upload.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.upload.size:
            return 0
        index, start = divmod(self.position, CHUNK_BYTES)
        if index != self.index:
            data = self.upload.chunks.filter(index=index).values_list("data", flat=True).first()
            if data is None:
                raise NotFound(_("import"))  # It was stopped or erased meanwhile.
            self.index, self.data = index, bytes(data)
        target = memoryview(buffer)
        piece = self.data[start : start + len(target)]
        target[: len(piece)] = piece
        self.position += len(piece)
        return len(piece)
