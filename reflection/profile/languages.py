"""Inferred lines are stored in English, and put into the reader's language as they are read."""

from collections.abc import Iterable, Sequence

from django.conf import settings
from django.utils import translation

from memory.identity.access import Actor
from reflection.profile.models import ProfileLine

_LANGUAGE_OF_TRAIT = {"chinese": "zh-hans", "japanese": "ja"}


def reader_language(actor: Actor, lines: Iterable[ProfileLine] | None = None) -> str:
    """Returns the language that the request asks for, or else the one that the user usually writes in.

    A caller that has read the profile passes its `lines`, which saves a query.
    """
    if actor.language:
        return actor.language
    if lines is None:
        own = ProfileLine.objects.filter(space=actor.user.personal_space_id, removed=False)
        lines = own.filter(trait__in=_LANGUAGE_OF_TRAIT) if actor.reaches_personal_space else ()
    # An edited line outlasts its trait, so a current one goes first.
    found = sorted((line.edited, _LANGUAGE_OF_TRAIT[line.trait]) for line in lines if line.trait in _LANGUAGE_OF_TRAIT)
    return found[0][1] if found else settings.LANGUAGE_CODE


def translate_lines(lines: Sequence[ProfileLine], language: str) -> None:
    """Rewords the inferred lines in place, for showing. They must not be saved afterwards."""
    for line in lines:
        line.text = _text_in(language, line)


def is_unchanged(line: ProfileLine, text: str) -> bool:
    """A line that comes back as it was shown, in whichever language, hasn't been edited."""
    return any(text == _text_in(language, line) for language, _name in settings.LANGUAGES)


def _text_in(language: str, line: ProfileLine) -> str:
    if not line.inferred:
        return line.text
    with translation.override(language):
        return translation.gettext(line.text)
