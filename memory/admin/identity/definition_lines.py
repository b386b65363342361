"""A form shows custom profile fields and categories one to a line, as "name | description | examples"."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from memory.identity.spaces.policy import Definition

_BAR = re.compile("[|｜]")
_COMMA = re.compile(r"[，、]|(?<!\d),|,(?!\d{3})")  # The one in 1,200 separates nothing.


class DefinitionsField(forms.CharField):
    """Its initial value is the stored list."""

    def __init__(self, *, placeholder: str, **options: Any) -> None:
        widget = forms.Textarea(attrs={"rows": 3, "placeholder": placeholder})
        super().__init__(required=False, widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(_line, value)) if isinstance(value, list) else value


def read_lines(text: str, stored: Sequence[Definition]) -> list[Definition]:
    """A stored word may hold a bar or a comma, so a line that wasn't touched isn't parsed again."""
    untouched = {_line(each): each for each in stored}
    return [untouched.get(line) or _parse(line) for line in map(str.strip, text.split("\n")) if line]


def _line(definition: Definition) -> str:
    name, description, examples = definition["name"], definition["description"], ", ".join(definition["examples"])
    return " | ".join([name, description, examples] if examples else filter(None, [name, description]))


def _parse(line: str) -> Definition:
    if len(parts := [part.strip() for part in _BAR.split(line)]) > 3:
        raise forms.ValidationError(_("A line has at most three parts. Put commas between the examples."))
    name, description, examples = [*parts, "", ""][:3]
    return {"name": name, "description": description, "examples": [each.strip() for each in _COMMA.split(examples)]}
