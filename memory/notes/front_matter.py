"""Front matter is the YAML block at the top of a note.

It is stored as the text that its author wrote. Reading never builds objects from it, and writing replaces only the
lines of one key, so the other keys, their order, their spelling and the comments stay byte for byte.
"""

import io
import json
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.tokens import KeyToken, ScalarToken

from memory.core.errors import Invalid
from memory.notes.markup import unix_lines

MAX_CHARACTERS = 65_536
MAX_EXPANDED_CHARACTERS = 2 * MAX_CHARACTERS
MAX_VALUES = 10_000
MAX_DEPTH = 32
CUT = "…"

_BLOCK = re.compile(r"\A\ufeff?(?:[ \t]*\r?\n)*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S | re.M)
_OPENING = re.compile(r"\A\ufeff?\s*---[ \t]*\r?\n\s*[\w-]+:")

# Scalars stay as they were spelled: the tag `010` is not the number 8.
Value = str | list[str]


class Unreadable(ValueError):
    pass


@dataclass(frozen=True)
class Entry:
    key: str
    value: Value
    lines: range
    is_whole: bool  # False where aliases expanded it too far, and CUT stands for the rest.

    @property
    def texts(self) -> list[str]:
        return [self.value] if isinstance(self.value, str) else self.value


@dataclass(frozen=True)
class Scalar:
    key: str  # The nearest above it; blank for one that is itself a key.
    text: str
    is_quoted: bool
    start: int
    end: int


@dataclass(frozen=True)
class Document:
    front_matter: str  # Without its fences; blank, or ending in a line break.
    body: str

    @property
    def text(self) -> str:
        if self.front_matter or split(self.body).body != self.body:
            return f"---\n{self.front_matter}---\n{self.body}"
        return self.body


BLANK = Document("", "")


def leading_block(body: str) -> str:
    """Returns what looks like front matter at the top of a body, with its fences. An unclosed one runs to the end."""
    if block := _BLOCK.match(body):
        return block[0]
    return body if _OPENING.match(body) else ""


def split(text: str) -> Document:
    """Front matter that can't be read is left in the body; `problem` says why."""
    if block := _BLOCK.match(text):
        front_matter = unix_lines(block[1])
        try:
            _require_whole(front_matter)
        except Unreadable:
            return Document("", text)
        return Document(front_matter, text[block.end() :])
    return Document("", text)


def problem(body: str) -> str:
    """Says why the block at the top of this body was not read as front matter. It is blank if there is none."""
    if not (block := _BLOCK.match(body)):
        reason = _("the closing --- is missing") if _OPENING.match(body) else ""
    else:
        try:
            _require_whole(block[1])
            reason = ""
        except Unreadable as error:
            # Without a colon it is prose between two rules.
            reason = str(error) if ":" in block[1] else ""
    return reason and _("The front matter was kept as text: %(reason)s.") % {"reason": reason}


def check(front_matter: str) -> str:
    """Checks front matter that was given apart from a body."""
    front_matter = unix_lines(front_matter).strip("\n") + "\n" if front_matter.strip() else ""
    try:
        _require_whole(front_matter)
    except Unreadable as error:
        raise _refusal(error) from None
    if split(Document(front_matter, "").text).front_matter != front_matter:
        raise Invalid("front_matter", _("Leave out the --- lines."))
    return front_matter


def check_readable(front_matter: str) -> str:
    try:
        entries(front_matter)
    except Unreadable as error:
        raise _refusal(error) from None
    return front_matter


@lru_cache(maxsize=256)
def entries(front_matter: str) -> tuple[Entry, ...]:
    root = _compose(front_matter)
    if root is None:
        return ()
    if not isinstance(root, MappingNode):
        raise Unreadable(_("it is not a list of keys and values"))
    budget = iter(range(MAX_VALUES))
    found, lines = [], _lines(front_matter)
    room = MAX_EXPANDED_CHARACTERS - len(front_matter)
    seen: set[int] = set()

    def text_of(scalar: ScalarNode) -> str | None:
        """What was written once always fits, so only aliases take up room."""
        nonlocal room
        if id(scalar) in seen:
            room -= len(scalar.value)
            if room < 0:
                return None
        seen.add(id(scalar))
        return str(scalar.value)

    for key, node in root.value:
        leaves = _leaves(node, budget, depth=0)
        name = text_of(key) if isinstance(key, ScalarNode) else ""
        read = [text_of(leaf) for leaf in leaves if leaf.tag != "tag:yaml.org,2002:null"]
        texts = [text for text in read if text is not None] + [CUT] * (None in read)
        end = max([key.end_mark.line + 1, *(_end_line(leaf) for leaf in [node, *leaves] if _has_own_end(leaf))])
        value = "".join(texts) if isinstance(node, ScalarNode) else texts
        # The dash of an empty list item has no end of its own.
        while end < len(lines) and lines[end].strip() == "-":
            end += 1
        place = range(key.start_mark.line, end)
        found.append(Entry(CUT if name is None else name, value, place, is_whole=None not in (name, *read)))
    return tuple(found)


def find(front_matter: str, *keys: str) -> list[Entry]:
    """Returns the entries with these keys, in any letter case."""
    return [entry for entry in entries(front_matter) if entry.key.lower() in keys]


def get_text(front_matter: str, key: str) -> str:
    return next((entry.value for entry in reversed(find(front_matter, key)) if isinstance(entry.value, str)), "")


def put(front_matter: str, key: str, value: Value | bool | None) -> str:
    """Sets one key, or with None removes it."""
    lines = _lines(front_matter)
    existing = find(front_matter, key)
    if value is None and not existing:
        return front_matter
    margin = next((re.split(r"[^ ]", lines[entry.lines.start])[0] for entry in entries(front_matter)), "")
    try:
        if front_matter.lstrip().startswith("{"):
            changed = _round_trip(front_matter, existing[0].key if existing else key, value)
        elif existing:
            first, *repeats = existing
            for entry in reversed(repeats):
                del lines[entry.lines.start : entry.lines.stop]
            place = slice(first.lines.start, first.lines.stop)
            lines[place] = [
                textwrap.indent(_round_trip(textwrap.dedent("".join(lines[place])), first.key, value), margin)
            ]
            changed = "".join(lines)
        else:
            changed = front_matter + textwrap.indent(_round_trip("", key, value), margin)
        if _others(changed, key) == _others(front_matter, key):
            return changed
    except (YAMLError, ValueError, TypeError, AttributeError, LookupError):
        pass
    raise Invalid(key, _("Can't be changed without harming the rest of the front matter. Edit that by hand."))


def merge(stored: str, given: str) -> str:
    """Returns `given`, followed by the keys and comments of `stored` that it doesn't have."""
    if not stored or not given or stored == given:
        return given or stored
    repeated = {n for entry in find(stored, *(entry.key.lower() for entry in entries(given))) for n in entry.lines}
    comments = {line for line in _lines(given) if line.startswith("#") or not line.strip()}
    kept = [line for n, line in enumerate(_lines(stored)) if n not in repeated and line not in comments]
    return check(given + "".join(kept))


def scalars(front_matter: str) -> list[Scalar]:
    """Returns every key and value, at any depth, with the place where it is written."""
    found, key, is_key = [], "", False
    for token in YAML(typ="safe", pure=True).scan(front_matter):
        if isinstance(token, ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            # A block scalar ends after its line breaks.
            end = start + len(front_matter[start:end].rstrip())
            found.append(Scalar("" if is_key else key, token.value, token.style in ("'", '"'), start, end))
            key = token.value[:100] if is_key else key
        is_key = isinstance(token, KeyToken)
    return found


def rewrite(front_matter: str, texts: Mapping[Scalar, str]) -> str:
    """Gives these scalars, which are in their order, other texts."""
    parts, done = [], 0
    for scalar, text in texts.items():
        if text != scalar.text:
            parts += [front_matter[done : scalar.start], json.dumps(text, ensure_ascii=False)]
            done = scalar.end
    return "".join(parts) + front_matter[done:]


def _refusal(error: Unreadable) -> Invalid:
    return Invalid("front_matter", _("Can't be read: %(reason)s.") % {"reason": error})


def _require_whole(front_matter: str) -> None:
    if not all(entry.is_whole for entry in entries(front_matter)):
        raise _too_complex()


def _compose(front_matter: str) -> Any:
    if len(front_matter) > MAX_CHARACTERS:
        raise Unreadable(_("it is longer than %(limit)s characters") % {"limit": f"{MAX_CHARACTERS:,}"})
    if not front_matter:
        return None
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    yaml.composer.warn_double_anchors = False  # The warning would put a note's text in the log.
    try:
        return yaml.compose(front_matter)
    except MaxDepthExceededError:
        raise _too_complex() from None
    # ruamel.yaml lets other errors out for an impossible escape or version directive.
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or _("it is not YAML")
        if mark:
            reason = _("line %(line)s: %(reason)s") % {"line": mark.line + 2, "reason": reason}
        raise Unreadable(reason) from None


def _leaves(node: Node, budget: Any, *, depth: int) -> list[ScalarNode]:
    """Aliases are followed, so the budget is what stops a few lines from growing into billions of values."""
    if next(budget, None) is None or depth > MAX_DEPTH:
        raise _too_complex()
    if isinstance(node, ScalarNode):
        return [node]
    children = node.value if isinstance(node, SequenceNode) else [value for _key, value in node.value]
    return [leaf for child in children for leaf in _leaves(child, budget, depth=depth + 1)]


def _too_complex() -> Unreadable:
    return Unreadable(_("it nests too deeply or expands to too many values"))


def _has_own_end(node: Any) -> bool:
    """A block collection and an empty value end where the next key starts, past any comments between them."""
    return bool(node.value or node.style) if isinstance(node, ScalarNode) else bool(node.flow_style)


def _end_line(node: Any) -> int:
    return int(node.end_mark.line) + bool(node.end_mark.column)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n", text)


def _others(front_matter: str, key: str) -> list[tuple[str, Value]]:
    return [(entry.key, entry.value) for entry in entries(front_matter) if entry.key.lower() != key]


def _round_trip(source: str, key: str, value: Value | bool | None) -> str:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.composer.warn_double_anchors = False
    yaml.width = MAX_CHARACTERS
    dash = re.search(r"^( *)- ", source, re.M)
    offset = len(dash[1]) if dash else 2
    yaml.indent(mapping=2, sequence=offset + 2, offset=offset)
    data = yaml.load(source) or {}
    old = data.get(key)
    if value is None:
        data.pop(key, None)
    elif isinstance(old, list) and old and isinstance(value, list):
        # In place, so that the items that stay keep their quotes and comments.
        for index in reversed(range(len(old))):
            if str(old[index]) not in value:
                del old[index]
        old.extend([item for item in value if item not in map(str, old)])
    else:
        data[key] = value
    if not data:
        return ""
    output = io.StringIO()
    yaml.dump(data, output)
    return output.getvalue()
