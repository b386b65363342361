"""A built-in category's name is its identifier. Its label is that name in the reader's language."""

from django.utils import translation
from django.utils.translation import pgettext_lazy

# Each kind of memory has one.
BUILT_IN = {
    "milestones": pgettext_lazy("category", "milestones"),
    "decisions": pgettext_lazy("category", "decisions"),
    "commitments": pgettext_lazy("category", "commitments"),
    "lessons": pgettext_lazy("category", "lessons"),
    "preferences": pgettext_lazy("category", "preferences"),
    "facts": pgettext_lazy("category", "facts"),
    "events": pgettext_lazy("category", "events"),
}


def label_of(name: str, language: str = "") -> str:
    """A name that a user gave is its own label. With no `language`, the page's is used."""
    if name not in BUILT_IN:
        return name
    with translation.override(language or translation.get_language()):
        return str(BUILT_IN[name])


def built_in_labelled(label: str) -> str | None:
    """Returns the name of the built-in category that the page's language calls so."""
    return next((name for name, own in BUILT_IN.items() if str(own) == label), None)
