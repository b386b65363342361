"""This module turns Markdown into HTML that is safe to put in a page and loads nothing from anywhere."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memory.notes import wiki
from memory.notes.dialect import WIKI_LINK
from memory.notes.parsing import CHARACTERS_IN_A_STEP, Tokens, TooMuchMarkup, new_parser

# The address of the note that a link's target names, or None when there is no such note.
Resolver = Callable[[str], str | None]

_TASK = re.compile(r"\[([ xX])\] ")
_ITEM_START = re.compile(r"<li>\s*")
_BETWEEN_CELLS = re.compile(r"</t[dh]>\s*<t[dh]>")
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_CLEANER = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "span", "strong", "ul"}
    | {"table", "tbody", "td", "th", "thead", "tr"}
    | _HEADINGS,
    attributes={"a": {"href", "title"}, "ol": {"start"}, **{tag: {"id"} for tag in _HEADINGS}},
    allowed_classes={"span": {"missing-link"}},
    url_schemes={"http", "https", "mailto"},
)


def render(body: str, resolve: Resolver = lambda target: None) -> SafeString:
    """A text with more markup than the parser's budget is shown as it was written."""
    tokens = Tokens()
    env = {"resolve": cache(resolve), "budget": tokens.budget}
    state = StateCore(body, _MARKDOWN, env)
    state.tokens = tokens
    try:
        _MARKDOWN.core.process(state)
    except TooMuchMarkup:
        return format_html("<pre>{}</pre>", body)
    return mark_safe(_CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)))


def plain_text(body: str) -> str:
    """Returns the words that `render` shows."""
    return words_in(render(body))


def words_in(rendered: str) -> str:
    """Returns the words of rendered Markdown, with a line for each paragraph, list item and table row."""
    marked = _BETWEEN_CELLS.sub(" · ", _ITEM_START.sub("• ", rendered))
    lines = html.unescape(nh3.clean(marked, tags=set())).splitlines()
    return "\n".join(line for line in lines if line.strip())


def render_value(text: str, resolve: Resolver) -> SafeString:
    """Renders the value of a property as plain text, but for its wiki links."""
    parts = WIKI_LINK.split(text)
    return mark_safe(
        "".join(_link(wiki.parse(part), resolve) if n % 2 else escape(part) for n, part in enumerate(parts))
    )


def _anchor(heading: str) -> str:
    return f"section-{slugify(heading, allow_unicode=True)}"


def _address(link: wiki.Link, resolve: Resolver) -> str | None:
    page = resolve(link.target) if link.target else ""
    return f"{page}#{_anchor(link.heading)}" if page is not None and link.heading else page


def _link(link: wiki.Link, resolve: Resolver) -> str:
    if address := _address(link, resolve):
        return format_html('<a href="{}">{}</a>', address, link.label)
    return format_html('<span class="missing-link">{}</span>', link.label)


def _read_wiki_link(state: StateInline, silent: bool) -> bool:
    match = WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = _link(wiki.parse(match[1]), state.env["resolve"])
    state.pos = match.end()
    return True


def _decorate(state: StateCore) -> None:
    """Gives headings their anchors, tasks their boxes, and Markdown links to notes their addresses."""
    for index, token in enumerate(state.tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(state.tokens[index + 1].content))
        children = token.children or []
        if children and state.tokens[index - 2].type == "list_item_open" and (task := _TASK.match(children[0].content)):
            children[0].content = ("☐ " if task[1] == " " else "☑ ") + children[0].content[task.end() :]
        for child in children:
            # A reference repeats its address wherever it is used.
            state.env["budget"].spend(sum(len(str(value)) for value in child.attrs.values()) // CHARACTERS_IN_A_STEP)
            if child.type == "link_open" and (link := wiki.parse_url(str(child.attrs["href"]))):
                address = _address(link, state.env["resolve"])
                child.attrs = {"href": address} if address else {}


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Loading an image would tell its host who reads the note."""
    source = str(tokens[index].attrs["src"])
    label = tokens[index].content or source
    if source.startswith(("http://", "https://")):
        return format_html('<a href="{}">{}</a>', source, label)
    return format_html('<span class="missing-link">{}</span>', label)


_MARKDOWN = new_parser(html=False, breaks=True)
_MARKDOWN.inline.ruler.before("link", "wiki_link", _read_wiki_link)
_MARKDOWN.core.ruler.push("decorate", _decorate)
_MARKDOWN.add_render_rule("image", _image_as_link)
