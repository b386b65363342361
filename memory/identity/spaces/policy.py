"""A policy is the settings that spaces and applications have in common."""

from typing import TypedDict

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_choice, check_name, check_storable
from memory.identity.models import MemoryKind, Policy

MOST_DAYS = 36_500
GLOSSARY_WORDS = 5000
PURPOSE_LENGTH = 2000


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
