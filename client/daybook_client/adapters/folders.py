"""A folder of notes, used as plain storage."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import quote

import tenacity

from daybook_client.clients import Daybook
from daybook_client.errors import DaybookError
from daybook_client.shapes import Metadata, Note

R = TypeVar("R")

SUFFIX = ".md"
ATTEMPTS = 12

# What the path of a note, or of its file in a vault, can't hold.
_UNSAFE = re.compile(r'[%/\\:*?"<>|\x00-\x1f\x7f]|\A[.\s]|[.\s]\Z')


class Folder:
    """Paths are relative to it."""

    def __init__(self, client: Daybook, *, space: str, path: str) -> None:
        self.client, self.space = client, space
        self.path = unicodedata.normalize("NFC", path).strip("/")
        if not space or any(not part.strip() or part.startswith(".") for part in self.path.split("/")):
            raise ValueError("Name a space, and a folder inside it such as agents/support.")

    def under(self, path: str = "") -> dict[str, Note]:
        found = self.client.notes(space=self.space, path=f"{self.path}/{path}")
        start = f"{self.path}/{path}".rstrip("/") + "/"
        return {self.relative(note["path"]): note for note in found if note["path"].startswith(start)}

    def get(self, path: str) -> Note | None:
        path = f"{self.path}/{path}"
        return next((note for note in self.client.notes(space=self.space, path=path) if note["path"] == path), None)

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.path}/")

    def create(self, path: str, text: str, *, metadata: Metadata | None = None) -> Note:
        return self.client.write_note(_verbatim(text), space=self.space, path=f"{self.path}/{path}", metadata=metadata)

    def replace(self, note: Note, text: str, *, metadata: Metadata | None = None) -> Note:
        """Refused as a race if the note has changed since it was read."""
        body = _verbatim(text, note["body"])
        try:
            return self.client.update_note(note["id"], version=note["version"], body=body, metadata=metadata)
        except DaybookError as error:
            if error.status == 404:
                raise DaybookError("The note was deleted meanwhile.", status=409, code="note_gone") from error
            raise

    def move(self, note: Note, path: str) -> None:
        self.client.update_note(note["id"], path=f"{self.path}/{path}")

    def trash(self, note: Note) -> None:
        try:
            self.client.trash_note(note["id"])
        except DaybookError as error:
            if error.status != 404:
                raise


def escape(name: str) -> str:
    """One part of a path, which `urllib.parse.unquote` turns back. Different names stay different."""
    escaped = _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)
    # The server composes Unicode, which would make one name of two.
    return escaped if unicodedata.is_normalized("NFC", escaped) else quote(escaped, safe="% ")


def until_unraced(change: Callable[[], R]) -> R:
    """Runs a read and its write again when another writer came between them."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_race),
        wait=tenacity.wait_random_exponential(multiplier=0.05, max=1),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        reraise=True,
    )(change)


def _is_race(error: BaseException) -> bool:
    return isinstance(error, DaybookError) and error.code in ("path_taken", "stale_version", "note_gone")


def _verbatim(text: str, current: str = "") -> str:
    """The server takes one block of front matter off a changed body, so it is given an empty one to take."""
    body = f"---\n---\n{text}"
    return f"---\n...\n{text}" if body == current else body
