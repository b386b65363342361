"""A policy is the settings that spaces and applications have in common."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypedDict

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_choice, check_name, check_storable
from memory.identity.models import MemoryKind, Policy
from memory.language.masking import mask_secrets

MOST_DAYS = 36_500
GLOSSARY_WORDS = 5000
PURPOSE_LENGTH = 2000
MOST_DEFINITIONS, MOST_EXAMPLES = 20, 5
NAME_LENGTH, DESCRIPTION_LENGTH, EXAMPLE_LENGTH = 64, 200, 100

BUILT_IN_FIELDS = ("name", "pronouns", "home", "job", "employer", "household", "diet", "language")
BUILT_IN_CATEGORIES = tuple(f"{kind}s" for kind in MemoryKind.values)


class Definition(TypedDict):
    """It defines a custom profile field or category."""

    name: str
    description: str
    examples: list[str]


class PolicyChanges(TypedDict, total=False):
    retention_days: int | None
    glossary: dict[str, list[str]]
    purpose: str
    learn_kinds: list[str] | None
    hold_for_review: bool
    # Each is a `Definition`, which may leave out all but its name.
    profile_fields: Sequence[Mapping[str, Any]]
    categories: Sequence[Mapping[str, Any]]


def apply_policy(policy: Policy, changes: PolicyChanges) -> None:
    if "retention_days" in changes:
        policy.retention_days = check_days("retention_days", changes["retention_days"])
    if "glossary" in changes:
        policy.glossary = _check_glossary(changes["glossary"])
    if "purpose" in changes:
        if len(check_storable("purpose", changes["purpose"])) > PURPOSE_LENGTH:
            raise Invalid("purpose", _("Longer than the limit of %(limit)s characters.") % {"limit": PURPOSE_LENGTH})
        policy.purpose = changes["purpose"]
    if "learn_kinds" in changes:
        for kind in changes["learn_kinds"] or ():
            check_choice("learn_kinds", kind, MemoryKind.values)
        policy.learn_kinds = changes["learn_kinds"]
    if "hold_for_review" in changes:
        policy.hold_for_review = changes["hold_for_review"]
    if "profile_fields" in changes:
        policy.profile_fields = _check_definitions("profile_fields", changes["profile_fields"], BUILT_IN_FIELDS)
    if "categories" in changes:
        policy.categories = _check_definitions("categories", changes["categories"], BUILT_IN_CATEGORIES)


def check_days(field: str, days: int | None) -> int | None:
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise Invalid(field, _("Must be from 1 to %(most)s, or empty for no limit.") % {"most": MOST_DAYS})
    return days


def _check_glossary(glossary: dict[str, list[str]]) -> dict[str, list[str]]:
    words = [word for term, aliases in glossary.items() for word in (term, *aliases)]
    if len(words) > GLOSSARY_WORDS:
        raise Invalid("glossary", _("Holds more than %(limit)s terms and aliases.") % {"limit": GLOSSARY_WORDS})
    for word in words:
        check_name("glossary", word)
    return glossary


def _check_definitions(field: str, given: Sequence[object], built_in: Collection[str]) -> list[Definition]:
    if len(given) > MOST_DEFINITIONS:
        raise Invalid(field, _("Define at most %(most)s.") % {"most": MOST_DEFINITIONS})
    checked: dict[str, Definition] = {}
    for definition in (_check_definition(field, each) for each in given):
        name = definition["name"]
        if name.casefold() in built_in:
            raise Invalid(field, _("“%(name)s” is built in. Choose another name.") % {"name": name})
        if name.casefold() in checked:
            raise Invalid(field, _("“%(name)s” is defined twice.") % {"name": name})
        checked[name.casefold()] = definition
    return list(checked.values())


def _check_definition(field: str, given: object) -> Definition:
    """It may come from an export, where no serializer has checked its shape."""
    if not isinstance(given, Mapping) or not isinstance(examples := given.get("examples", []), list):
        raise Invalid(field, _("Has the wrong type."))
    name = _check_line(field, given.get("name", ""), NAME_LENGTH)
    if not name:
        raise Invalid(field, _("Each needs a name."))
    if "/" in name:  # A field's name is a part of its address, and a category's of its file's path.
        raise Invalid(field, _("A name may not hold a slash."))
    if len(examples) > MOST_EXAMPLES:
        raise Invalid(field, _("Give at most %(most)s examples of each.") % {"most": MOST_EXAMPLES})
    return {
        "name": name,
        "description": _check_line(field, given.get("description", ""), DESCRIPTION_LENGTH),
        "examples": [line for each in examples if (line := _check_line(field, each, EXAMPLE_LENGTH))],
    }


def _check_line(field: str, text: object, length: int) -> str:
    if not isinstance(text, str):
        raise Invalid(field, _("Has the wrong type."))
    masked = mask_secrets(check_name(field, text.strip(), length=length, blank=True))
    return check_name(field, masked, length=length, blank=True)  # A mask may be longer than its secret.
