"""This module applies an export's settings.json. It never changes a setting that the account has already chosen."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from memory.conversations.models import Round
from memory.core.errors import Invalid
from memory.identity import access
from memory.identity.models import Policy, User
from memory.identity.people.services import update_me
from memory.identity.spaces.services import update_space
from memory.transfer.imports.daybook.decoding import read_value
from memory.transfer.uploads.loader import Loader

_FIELDS = "profile_fields"


def apply(loader: Loader, record: Mapping[str, Any]) -> None:
    """Only a person may change settings, so an agent's import leaves them."""
    actor, space = loader.actor, loader.space
    if not access.managed_spaces(actor).filter(id=space.id).exists():
        return
    unchosen = [column for column in Policy._meta.fields if getattr(space, column.name) == column.get_default()]
    policy = {column.name: read_value(column, record[column.name]) for column in unchosen if column.name in record}
    if Round.objects.filter(space=space, thread__stream__imported=False).exists():
        policy.pop("retention_days", None)  # A shorter retention would delete rounds that were here.
    for aliases in policy.get("glossary", {}).values():
        if not isinstance(aliases, list) or not all(isinstance(alias, str) for alias in aliases):
            raise Invalid("glossary", _("Has the wrong type."))
    if policy := {name: value for name, value in policy.items() if value != getattr(space, name)}:
        update_space(actor, space=space.id, **policy)
        space.refresh_from_db()
    if record.get(_FIELDS) == space.policy.profile_fields:
        loader.upload.aliases.get_or_create(table=_FIELDS, exported_id=space.id)

    zone = User._meta.get_field("timezone")
    if not actor.user.timezone_chosen and record.get("timezone", zone.default) != zone.default:
        update_me(actor, timezone=read_value(zone, record["timezone"]))
    # A later version may offer a language that this one lacks.
    if not actor.user.language and record.get("language") in [code for code, _name in settings.LANGUAGES]:
        update_me(actor, language=record["language"])


def had_same_fields(loader: Loader) -> bool:
    """Tells whether the export's memories were read for the very profile fields that the space's policy has."""
    return loader.upload.aliases.filter(table=_FIELDS).exists()
