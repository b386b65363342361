"""Turns chat messages into HTML that is safe to put in a page and loads nothing from anywhere.

Unlike a note, a chat is a record, so markup that would hide words stays text: `[[brackets]]`, link definitions, and
links that lead nowhere outside the chat.
"""

from collections.abc import Iterable

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from markdown_it.rules_core import StateCore

from memory.notes.parsing import CHARACTERS_IN_A_STEP, Budget, Tokens, TooMuchMarkup, new_parser
from memory.notes.rendering import words_in

STEPS_FOR_A_MESSAGE = 20_000
STEPS_FOR_A_PAGE = 100_000
_SCHEMES = ("http", "https", "mailto")
_CLEANER = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "strong", "ul"}
    | {"table", "tbody", "td", "th", "thead", "tr", "h1", "h2", "h3", "h4", "h5", "h6"},
    attributes={"a": {"href", "title"}, "ol": {"start"}},
    url_schemes=set(_SCHEMES),
)


def render_chat(texts: Iterable[str]) -> list[SafeString]:
    """Renders the messages of one page, which share a budget. What it doesn't cover is shown as it was written."""
    left, rendered = STEPS_FOR_A_PAGE, []
    for text in texts:
        allowed = min(left, STEPS_FOR_A_MESSAGE)
        budget = Budget(allowed)
        try:
            rendered.append(_render(text, budget))
        except TooMuchMarkup:
            rendered.append(as_written(text))
        left -= allowed - max(budget.left, 0)
    return rendered


def preview(text: str, length: int) -> str:
    """Returns the start of a message as one line of plain words."""
    words = words_in(render_chat([text])[0])
    # An answer such as "42." reads as an empty list item, which would leave nothing to show.
    return Truncator(" ".join((words if words.strip("• \n") else text).split())).chars(length)


def as_written(text: str) -> SafeString:
    return format_html('<p class="db-text">{}</p>', text)


def _render(text: str, budget: Budget) -> SafeString:
    budget.spend(len(text) // CHARACTERS_IN_A_STEP)  # The parser reads every character before it counts a step.
    tokens, env = Tokens(), {"budget": budget}
    state = StateCore(text, _MARKDOWN, env)
    tokens.budget, state.tokens = budget, tokens
    _MARKDOWN.core.process(state)
    return mark_safe(_CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)))


def _is_outside(url: str) -> bool:
    return url.lower().startswith(tuple(f"{scheme}:" for scheme in _SCHEMES))


# Without its own rule, an image is a link after an exclamation mark.
_MARKDOWN = new_parser(html=False, breaks=True).disable(["image", "reference"])
_MARKDOWN.validateLink = _is_outside  # type: ignore[method-assign]  # This is the library's way.
