import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, button_field
from memory.admin.base.people_picker import PersonField
from memory.admin.identity.definition_lines import DefinitionsField, read_lines
from memory.identity.models import Policy, Role
from memory.identity.spaces.policy import Definition
from memory.memories.models import Memory


class PolicyForm(Form):
    retention_days = forms.IntegerField(
        label=_("Days to keep conversations"),
        required=False,
        help_text=_("Empty keeps them for ever. Imported history and memories are not affected."),
    )
    learn_kinds = forms.MultipleChoiceField(
        label=_("What to learn"),
        required=False,
        choices=Memory.Kind.choices,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Choose none to turn learning off."),
    )
    hold_for_review = forms.BooleanField(label=_("Hold every memory for review"), required=False)
    purpose = forms.CharField(
        label=_("Purpose"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("What the agents here are for. Daybook learns only what that job needs."),
    )
    glossary = forms.CharField(
        label=_("Glossary"),
        required=False,
        widget=forms.Textarea(attrs={"rows": 4, "placeholder": "revenue = sales, 营收, 売上"}),
        help_text=_("One term a line, with any aliases after an equals sign. A search for one finds the others."),
    )
    profile_fields = DefinitionsField(
        label=_("Custom profile fields"),
        placeholder="plan | The plan that they pay for | Free, Team, Enterprise",
        help_text=_("One a line: name | description | examples. They are filled in from personal memories."),
    )
    categories = DefinitionsField(
        label=_("Custom categories"),
        placeholder="billing | Invoices and payments | a refund, a new card",
        help_text=_("One a line: name | description | examples. What is learned from now on is filed under them."),
    )

    def clean_profile_fields(self) -> list[Definition]:
        return read_lines(self.cleaned_data["profile_fields"], self.initial.get("profile_fields", ()))

    def clean_categories(self) -> list[Definition]:
        return read_lines(self.cleaned_data["categories"], self.initial.get("categories", ()))

    def clean_learn_kinds(self) -> list[str] | None:
        kinds: list[str] = self.cleaned_data["learn_kinds"]
        return None if set(kinds) == set(Memory.Kind.values) else kinds

    def clean_glossary(self) -> dict[str, list[str]]:
        lines = dict.fromkeys(self.cleaned_data["glossary"].splitlines())
        # A stored word may hold a comma or an equals sign, so a line that wasn't touched isn't parsed again.
        stored: dict[str, list[str]] = self.initial["stored_glossary"]
        glossary = {term: list(aliases) for term, aliases in stored.items() if _line(term, aliases) in lines}
        untouched = {_line(term, aliases) for term, aliases in glossary.items()}
        for line in (line for line in lines if line.strip() and line not in untouched):
            term, _equals, aliases = line.replace("＝", "=").partition("=")
            glossary.setdefault(term.strip(), []).extend(filter(None, map(str.strip, re.split("[,，、]", aliases))))
        return glossary


def policy_initial(policy: Policy) -> dict[str, Any]:
    return {
        **vars(policy),
        "glossary": "\n".join(_line(term, aliases) for term, aliases in policy.glossary.items()),
        "stored_glossary": policy.glossary,
        "learn_kinds": Memory.Kind.values if policy.learn_kinds is None else policy.learn_kinds,
    }


def _line(term: str, aliases: list[str]) -> str:
    return f"{term} = {', '.join(aliases)}" if aliases else term


class NewSpaceForm(Form):
    name = forms.CharField(label=_("Name"))
    slug = forms.CharField(
        label=_("Short name"), required=False, help_text=_("What agents call it. Left empty, it follows from the name.")
    )


class SpaceForm(PolicyForm, NewSpaceForm):
    pass


class MemberForm(Form):
    username = PersonField(label=_("Person"))
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        initial=Role.WRITER,
        help_text=_("A reader reads, a writer also writes, and an owner also manages members and settings."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        person: Any = self.fields["username"]
        person.leave_out_members(self.initial["space"])


class MemberRowForm(Form):
    username = forms.CharField(label=_("Person"))
    remove = button_field()


class RoleForm(Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.WRITER)


class ApplicationRowForm(Form):
    application = forms.CharField(label=_("Application"))
    readmit = button_field()
