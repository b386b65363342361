"""These operations change part of a body, so that an agent needn't send the whole note back."""

import re
from itertools import takewhile

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_choice
from memory.notes import markup
from memory.notes.parsing import TooMuchMarkup

OPERATIONS = ("append", "prepend", "replace_section", "find_replace")

_UNDERLINE = re.compile(r"[ \t>]*+(?:-++|=++)\s*")


def apply(body: str, *, op: str, text: str, section: str = "", find: str = "") -> str:
    match check_choice("op", op, OPERATIONS):
        case "append":
            return _join(body, text)
        case "prepend":
            return _join(text, body)
        case "replace_section":
            return _replace_section(body, section, text)
        case _:
            return _find_replace(body, find, text)


def _join(first: str, second: str) -> str:
    if not first or not second:
        return first + second
    if not first.endswith("\n"):
        line_break = "\r\n" if second.startswith("\r\n") else "\n"
        first, second = first + line_break, second.removeprefix(line_break)
    gap = "\r\n" if first.endswith("\r\n") else "\n"
    return first + gap + second if _would_underline(first, second) or _would_swallow(first, second) else first + second


def _would_underline(first: str, second: str) -> bool:
    """Says whether a line of - or = in `second` would make a heading of the end of `first`."""
    if not any(map(_UNDERLINE.fullmatch, takewhile(str.strip, markup.lines(second)))):
        return False
    seam = len(markup.lines(first))
    try:
        return any(heading.lines.start < seam < heading.lines.stop for heading in markup.headings(first + second))
    except TooMuchMarkup:
        return True


def _would_swallow(first: str, second: str) -> bool:
    """Says whether HTML at the end of `first`, which runs to the next blank line, would take in a heading."""
    last_block = list(takewhile(str.strip, reversed(markup.lines(first))))
    return second.startswith("#") and any(line.lstrip().startswith("<") for line in last_block)


def _find_replace(body: str, find: str, text: str) -> str:
    if not find:
        raise Invalid("find", _("Say which text to replace."))
    start = body.find(find)
    if start < 0:
        raise Invalid("find", _("This text is not in the note."), code="no_match")
    if body.find(find, start + 1) >= 0:
        raise Invalid(
            "find", _("This text occurs more than once. Include more of what is around it."), code="ambiguous"
        )
    return body[:start] + text + body[start + len(find) :]


def _replace_section(body: str, section: str, text: str) -> str:
    """Replaces all under a heading, its subsections included. The heading stays."""
    headings = _sections(body)
    heading = _find_heading(headings, section)
    lines = markup.lines(body)
    later = (other for other in headings if other.lines.start > heading.lines.start and other.level <= heading.level)
    end = next((other.lines.start for other in later), len(lines))

    # Agents often repeat the heading at the top of the new text.
    for first in _sections(text)[:1]:
        if first.lines.start == 0 and (first.level, first.text) == (heading.level, heading.text):
            text = "".join(markup.lines(text)[first.lines.stop :])

    old, rest = lines[heading.lines.stop : end], "".join(lines[end:])
    gap = "\n" if old and not old[0].strip() else ""
    content = text.strip("\r\n")
    new = (f"{gap}{content}\n" if content else "") + ("\n" if rest else "")
    return "".join(lines[: heading.lines.stop]).removesuffix("\n") + "\n" + new + rest


def _sections(text: str) -> list[markup.Heading]:
    try:
        return [heading for heading in markup.headings(text) if not heading.is_nested]
    except TooMuchMarkup:
        raise Invalid("section", _("There is too much markup to find the sections. Use find_replace.")) from None


def _find_heading(headings: list[markup.Heading], section: str) -> markup.Heading:
    """`section` is a heading's text, with its # marks if the level matters."""
    if not section.strip():
        raise Invalid("section", _("Name the heading of the section to replace."))
    written = _sections(section.strip())
    name, level = (written[0].text, written[0].level) if written else (section.strip(), None)
    found = [other for other in headings if _plain(other.text) == _plain(name) and level in (None, other.level)]
    found = [other for other in found if other.text.lower() == name.lower()] or found
    found = [other for other in found if other.text == name] or found
    if not found:
        raise Invalid("section", _("The note has no such heading."), code="no_match")
    if len(found) > 1:
        raise Invalid("section", _("The note has this heading more than once."), code="ambiguous")
    return found[0]


def _plain(heading: str) -> str:
    """A reader doesn't count emphasis as part of a heading's name."""
    return re.sub("[*`]", "", heading).lower()
