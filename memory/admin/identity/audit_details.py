"""Puts an audit event's details, and the values that it changed, into a person's words and language."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.apps import apps
from django.conf import settings
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from memory.erasure.counts import LABELS as COUNTS
from memory.identity.models import AgentKey, AuditEvent, MemoryKind
from memory.jobs.definitions import jobs

FIELDS = {
    "aliases": _("other names"),
    "allow_anonymous": _("allow anonymous use"),
    "always_load": _("Tagged always-load"),
    "amount": _("amount"),
    "archive_after_days": _("Days unused until it is archived"),
    "at": _("time"),
    "body": _("body"),
    "categories": _("categories"),
    "category": _("category"),
    "compress_after_days": _("Days unused until it is compressed"),
    "compress_min_count": _("Fewest memories to compress together"),
    "data_source": _("data source"),
    "dream_idle_minutes": _("Idle minutes before Auto Dream starts"),
    "due": _("due"),
    "email": _("email address"),
    "enabled": _("enabled"),
    "erase_at": _("planned erasure"),
    "front_matter": _("front matter"),
    "glossary": _("glossary"),
    "happened_on": _("day"),
    "hold_for_review": _("hold all memories for review"),
    "idle_expiry_days": _("days until an idle user is erased"),
    "inspectors": _("inspectors"),
    "items": _("items"),
    "kind": _("kind"),
    "language": _("language"),
    "learn_kinds": _("What to learn"),
    "memory_budget": _("Memory budget"),
    "metadata": _("metadata"),
    "name": _("name"),
    "notes": _("notes"),
    "outcome": _("outcome"),
    "path": _("path"),
    "profile_fields": _("profile fields"),
    "project": _("project"),
    "protected_confidence": _("Confidence that protects a fact, from 0 to 1"),
    "prune_after_days": _("Days until a compressed memory that was corrected is pruned"),
    "purpose": _("purpose"),
    "recent_after_days": _("Days unused until a memory is recent"),
    "relation": _("relation"),
    "retention_days": _("days to keep rounds"),
    "role": _("role"),
    "rule": _("repeats"),
    "schedule": _("schedule"),
    "slug": _("short name"),
    "snoozed_until": _("snoozed until"),
    "space": _("space"),
    "spaces": _("spaces"),
    "stage": _("stage"),
    "tags": _("tags"),
    "text": _("text"),
    "timezone": _("time zone"),
    "title": _("title"),
    "tokens": _("tokens"),
    "unit": _("unit"),
    "until": _("last day"),
}
# The details that are worth a person's reading. The others are ids.
_FACTS = {
    **COUNTS,
    **{name: FIELDS[name] for name in ("items", "outcome", "role", "spaces", "tokens")},
    "active": _("active"),
    "erase_after_days": _("days until erasure"),
    "erased": _("learned items erased"),
    "keys": _("agent keys"),
    "learned": _("learned items erased"),
    "tenant_admin": _("tenant admin"),
    "trashed": _("learned items trashed"),
    "version": _("version"),
}
_UNSET = {
    **dict.fromkeys(("retention_days", "idle_expiry_days"), _("no limit")),
    **dict.fromkeys(("erase_at", "snoozed_until", "schedule"), _("none")),
    "language": _("the browser's"),
    "learn_kinds": _("everything"),
}
_LISTED = _("%(label)s: %(value)s")


def changed_values(event: AuditEvent, changes: Mapping[str, list[Any] | None]) -> Iterator[str]:
    """A field whose values the log doesn't keep is only named."""
    for name, values in changes.items():
        label = FIELDS.get(name, name)
        if values is None:
            yield str(label)
        else:
            yield _LISTED % {"label": label, "value": " → ".join(_value(event, name, value) for value in values)}


def facts(event: AuditEvent) -> Iterator[str]:
    """Yields what an event says that has no changes of its own, which older events never have."""
    for name, value in event.details.items():
        # Nothing is said of what didn't happen, but an older change of a user has only the state that it left.
        if name in _FACTS and (value or event.action == "user.update"):
            yield _LISTED % {"label": _FACTS[name], "value": _value(event, name, value)}
    if event.action == "key.create" and (scope := event.details.get("scope")):
        yield str(AgentKey.Scope(scope).label)
    if event.details.get("via") == "single sign-on":
        yield str(_("by single sign-on"))


def job_title(event: AuditEvent) -> list[str]:
    name = event.details.get("job")
    return [str(jobs[name].title) if name in jobs else name] if name else []


def _value(event: AuditEvent, name: str, value: Any) -> str:
    if value is None or value == "":
        return str(_UNSET.get(name, _("default")))
    if isinstance(value, bool):
        return str(_("yes") if value else _("no"))
    if name == "learn_kinds":
        return ", ".join(str(MemoryKind(kind).label) for kind in value) or str(_("nothing"))
    if name in ("erase_at", "snoozed_until"):
        return formats.date_format(timezone.localtime(datetime.fromisoformat(value)))
    if name == "language":
        return str(dict(settings.LANGUAGES).get(value, value))
    if name in ("kind", "outcome", "role", "stage"):
        field: Any = apps.get_model(event.target_type)._meta.get_field(name)
        return str(dict(field.flatchoices).get(value, value))
    return str(value)
