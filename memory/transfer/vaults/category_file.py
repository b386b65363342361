"""A memory category's file has its name and mute in the front matter, and its memories as a list.

    - I drink sencha in the morning. <!-- {"kind": "preference", "at": "2026-03-02T08:15:00+00:00"} -->

A line has no id, so the file means the same in every installation. Whatever is not a list item is left alone.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.notes import front_matter, paths
from memory.notes.front_matter import Document
from memory.notes.markup import unix_lines
from memory.transfer.vaults import files

_ITEM = re.compile(r"^[-*+] +(\S.*(?:\n+(?:  |\t).*)*)\n?", re.M)
_COMMENT_START = "<!-- {"
_FIGURE = re.compile(r"\d{1,15}(?:\.\d+)?")
_SCOPE = ("speaker", "data_source", "project", "project_space")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}


@dataclass(frozen=True)
class Item:
    text: str
    details: Mapping[str, Any]

    @property
    def key(self) -> str:
        """The same words are two memories if they hold for two people, data sources, projects or occasions."""
        scope = [self.details.get(name) for name in _SCOPE]
        return files.digest(json.dumps([self.text.split(), *scope, *self._occasion]))

    @property
    def _occasion(self) -> list[Any]:
        """An amount that the text gives tells nothing apart, and reading it later must not change the key."""
        day, amount = self.details.get("happened_on"), self.details.get("amount")
        figures = (Decimal(figure) for figure in _FIGURE.findall(self.text.replace(",", "")))
        is_in_text = any(str(amount) == f"{figure.normalize():f}" for figure in figures)
        return [day, None if is_in_text else amount] if day else []

    @property
    def comment(self) -> str:
        return json.dumps(self.details, ensure_ascii=False).replace(">", "\\u003e").replace("<", "\\u003c")

    @property
    def line(self) -> str:
        text = unix_lines(self.text).strip().replace("\n", "\n  ")
        return f"- {text} <!-- {self.comment} -->\n"


@dataclass(frozen=True)
class CategoryFile:
    path: str
    document: Document
    name: str
    muted: bool
    items: list[Item]


def is_category_file(path: str, document: Document) -> bool:
    """A category's file has `muted` in its front matter. Other files under memory/ are ordinary notes."""
    return files.in_memory_folder(path) and bool(front_matter.find(document.front_matter, "muted"))


def read(path: str, document: Document) -> CategoryFile:
    if problem := front_matter.problem(document.body):
        raise Invalid("file", problem)
    muted = _BOOLEANS.get(front_matter.get_text(document.front_matter, "muted").lower())
    if muted is None:
        raise Invalid("muted", _("Must be true or false."))
    name = front_matter.get_text(document.front_matter, "category").strip() or paths.stem(path)
    return CategoryFile(path, document, name, muted, [_item(match[1]) for match in _ITEM.finditer(document.body)])


def blank(path: str, name: str) -> CategoryFile:
    return read(path, Document(front_matter.put("", "category", name), ""))


def rewrite(file: CategoryFile, *, muted: bool, replace: Mapping[str, Item | None], append: Sequence[Item]) -> Document:
    """`replace` says by key which items change or, with None, go."""

    def line(match: re.Match[str]) -> str:
        key = _item(match[1]).key
        if key not in replace:
            return match[0]
        return item.line if (item := replace[key]) else ""

    body = _ITEM.sub(line, file.document.body)
    if append:
        body += ("\n" if body and not body.endswith("\n") else "") + "".join(item.line for item in append)
    matter = file.document.front_matter
    if muted != file.muted or not is_category_file(file.path, file.document):
        matter = front_matter.put(matter, "muted", muted)
    return Document(matter, body)


def _item(source: str) -> Item:
    text = re.sub(r"\n(?:  |\t)", "\n", source).strip()
    before, start, rest = text.rpartition(_COMMENT_START)
    if start and rest.endswith("-->"):
        try:
            return Item(before.strip(), json.loads("{" + rest.removesuffix("-->")))
        except (ValueError, RecursionError):
            pass
    return Item(text, {})
