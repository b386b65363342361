from typing import IO

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import TemporaryFileUploadHandler

# This leaves room for the form's other fields, and the boundaries between them.
ENVELOPE_BYTES = 64 * 1024


class BoundedUploadHandler(TemporaryFileUploadHandler):
    """Django limits a request's fields but not its files. This refuses one before it can fill the disk."""

    def handle_raw_input(
        self,
        input_data: IO[bytes],
        META: dict[str, str],
        content_length: int,
        boundary: str,
        encoding: str | None = None,
    ) -> None:
        if content_length > (limit := settings.DAYBOOK_MAX_IMPORT_BYTES) + ENVELOPE_BYTES:
            raise RequestDataTooBig(f"The upload is larger than the limit of {limit:,} bytes.")
