"""Notes link to each other with `[[Target#Heading|label]]`, embeds, and Markdown links to `.md` files.

A note stores the keys that it links to and the keys that it answers to. They are matched when read, so a link starts to
work as soon as its target exists, and no write has to touch another note.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from urllib.parse import unquote

from memory.notes import front_matter, markup, paths
from memory.notes.dialect import WIKI_LINK
from memory.notes.front_matter import Document

MAX_LINKS = 2000

_MARKDOWN_LINK = re.compile(r"\]\((?:<([^<>\r\n]{1,1000})>|([^()\s]{1,1000}))")


@dataclass(frozen=True)
class Link:
    target: str  # Blank for a heading of the same note.
    heading: str
    label: str


def parse(inside: str) -> Link:
    """Reads what stands between the double brackets. In a table the bar may be written `\\|`."""
    address, _bar, label = inside.replace("\\|", "|").partition("|")
    target, _hash, heading = address.partition("#")
    return Link(target.strip(), heading.strip(), label.strip() or address.strip().lstrip("#"))


def parse_url(url: str) -> Link | None:
    """Returns the link of a Markdown address, if that names a note."""
    target, _hash, heading = url.partition("#")
    if ":" in target or target.startswith("//") or not target.lower().endswith(paths.SUFFIX):
        return None
    return Link(unquote(target), unquote(heading), "")


def key(target: str, *, source: str = "") -> str:
    if target.startswith(("./", "../")):
        target = posixpath.normpath(posixpath.join(paths.folder(source), target))
    return unicodedata.normalize("NFC", target).lower().strip("/").removesuffix(paths.SUFFIX)


def links(document: Document, *, path: str) -> list[str]:
    """Returns the keys that a note links to, from its properties and its body."""
    texts = [text for entry in front_matter.entries(document.front_matter) for text in entry.texts]
    if "[[" in document.body or "](" in document.body:
        texts.append(markup.without_code(document.body))
    insides = dict.fromkeys(inside for text in texts for inside in WIKI_LINK.findall(text))
    urls = dict.fromkeys(match[1] or match[2] for text in texts for match in _MARKDOWN_LINK.finditer(text))
    found = chain(map(parse, insides), map(parse_url, urls))
    return _storable(key(link.target, source=path) for link in found if link)


def names(matter: str, *, path: str, title: str) -> list[str]:
    """Returns the keys that a note answers to: each ending of its path, its title and its aliases."""
    parts = key(path).split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    aliases = [alias for entry in front_matter.find(matter, "aliases", "alias") for alias in entry.texts]
    return _storable([*endings, key(title), *(key(alias.strip()) for alias in aliases)])


def distance(link_key: str, *, source: str, path: str) -> tuple[bool, bool, bool, int, str]:
    """Of several notes that answer to a key, the link means the one for which this is least."""
    own = key(path)
    beside = own == key(posixpath.join(paths.folder(source), link_key))
    by_file_name = f"/{own}".endswith(f"/{link_key}")
    return not beside, own != link_key, not by_file_name, path.count("/"), path


def _storable(keys: Iterable[str]) -> list[str]:
    usable: dict[str, None] = {}
    for key in keys:
        if 0 < len(key) <= paths.MAX_LENGTH and not re.search("[\0-\x1f\ud800-\udfff]", key):
            usable[key] = None
        if len(usable) == MAX_LINKS:
            break
    return list(usable)
