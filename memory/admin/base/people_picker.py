"""Form fields that pick people by autocomplete. Their values are usernames.

Give the form `choices={name: person_choices(...)}`, which are checked but not sent.
"""

import json
from typing import Any

from django import forms
from django.contrib.admin.widgets import AutocompleteMixin, get_select2_language
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from memory.admin.base.site import paginate, site
from memory.identity.access import Actor
from memory.identity.people.suggestions import suggest_people
from memory.identity.spaces.members import list_candidates

SUGGESTED = 20
_UNKNOWN: dict[str, StrOrPromise] = {
    "invalid_choice": gettext_lazy("No active colleague is called %(value)s. Choose someone else.")
}


class PersonSelect(AutocompleteMixin, forms.Select):
    """Django's autocomplete, without the model field from which it would take its address and its options."""

    def __init__(self, *, deactivated_too: bool = False) -> None:
        super().__init__(None, site)
        self.query = {"deactivated": "yes"} if deactivated_too else {}

    def build_attrs(self, base_attrs: dict[str, Any], extra_attrs: dict[str, Any] | None = None) -> dict[str, Any]:
        return {
            **base_attrs,
            **(extra_attrs or {}),
            "class": "admin-autocomplete",
            "data-ajax--url": f"{reverse('admin:people_suggestions')}?{urlencode(self.query)}",
            "data-ajax--delay": 250,
            "data-theme": "admin-autocomplete",
            "data-width": "100%",
            "data-allow-clear": json.dumps(not self.is_required),
            "data-placeholder": _("Type a name"),
            "lang": self.language,
        }

    def use_required_attribute(self, initial: Any) -> bool:
        """The browser couldn't show its complaint, since Select2 hides the element."""
        return False

    def optgroups(self, name: str, value: Any, attrs: Any = None) -> list[Any]:
        # A browser would choose the first option.
        names = [*([] if self.allow_multiple_selected else [""]), *filter(None, value)]
        return [(None, [self.create_option(name, each, each, bool(each), at) for at, each in enumerate(names)], 0)]

    @property
    def language(self) -> str | None:
        return get_select2_language()

    @property
    def media(self) -> forms.Media:
        # A form's widgets are made once, in no reader's language.
        self.i18n_name = self.language
        return super().media + forms.Media(js=["admin/js/autocomplete.js", "daybook/people_picker.js"])


class PeopleSelect(PersonSelect, forms.SelectMultiple):
    pass


class PersonField(forms.ChoiceField):
    widget = PersonSelect
    default_error_messages = _UNKNOWN

    def leave_out_members(self, space_id: object) -> None:
        self.widget.query = {"outside": str(space_id)}


class PeopleField(forms.MultipleChoiceField):
    widget = PeopleSelect
    default_error_messages = _UNKNOWN


def suggestions(request: HttpRequest, actor: Actor) -> JsonResponse:
    people = suggest_people(actor, query=request.GET.get("term", ""), deactivated_too="deactivated" in request.GET)
    if space := request.GET.get("outside"):
        people = people.filter(id__in=list_candidates(actor, space=space))
    found = paginate(request, people, SUGGESTED)
    results = [{"id": person.name, "text": person.name} for person in found]
    return JsonResponse({"results": results, "pagination": {"more": found.has_next()}})
