"""An image, a recording or a file leaves only a word for what it was, as in a live round."""

import mimetypes
from collections.abc import Iterable

from memory.transfer.imports.readers.chats import Json, as_list, as_object, as_text

_MEDIA = ("image", "audio", "video")
# Not every system's table of types has these.
_IMAGE_SUFFIXES = (".webp", ".heic", ".avif")


def kinds_of_files(files: Iterable[Json]) -> list[str]:
    return [_kind(file) for file in files]


def kinds_of_blocks(content: object) -> list[str]:
    """Among Anthropic's content blocks."""
    kinds = (as_text(as_object(block).get("type")) for block in as_list(content))
    return [kind for kind in kinds if kind in (*_MEDIA, "document")]


def _kind(file: Json) -> str:
    name = as_text(file.get("file_name") or file.get("name")).lower()
    declared = as_text(file.get("mime_type") or file.get("mimeType") or file.get("file_kind"))
    kind = (declared or mimetypes.types_map.get(name[name.rfind(".") :], "")).partition("/")[0]
    return kind if kind in _MEDIA else "image" if name.endswith(_IMAGE_SUFFIXES) else "file"
