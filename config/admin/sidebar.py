"""The sidebar follows tasks, and shows only what the role can use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import TextChoices
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.site import actor_of
from memory.identity.access import Actor
from memory.identity.applications.services import list_applications
from reflection.review import count_open


class Section(TextChoices):
    TOP = "top", ""
    KNOWLEDGE = "knowledge", _("Knowledge")
    CONVERSATIONS = "conversations", _("Conversations")
    AGENTS = "agents", _("Agents")
    PEOPLE = "people", _("People")
    SYSTEM = "system", _("System")


@dataclass(frozen=True)
class Link:
    title: StrOrPromise
    icon: str  # The name of a Material Symbol.
    url_name: str
    visible: Callable[[Actor], bool] | None = None
    badge: Callable[[Actor], int] | None = None


def _has_applications(actor: Actor) -> bool:
    return actor.is_tenant_admin or list_applications(actor).exists()


LINKS = {
    Section.TOP: [
        Link(_("Home"), "home", "admin:index"),
        Link(_("Search"), "search", "admin:find"),
        Link(_("Review"), "inbox", "admin:review", badge=count_open),
        Link(_("Agenda"), "event_upcoming", "admin:agenda"),
    ],
    Section.KNOWLEDGE: [
        Link(_("Notes"), "description", "admin:memory_note_changelist"),
        Link(_("Memories"), "psychology", "admin:memory_memory_changelist"),
        Link(_("People and things"), "hub", "admin:entities"),
        Link(_("Timeline"), "calendar_month", "admin:timeline"),
        Link(_("Signals"), "notifications", "admin:reflection_signal_changelist"),
        Link(_("Categories"), "category", "admin:categories"),
        Link(_("Lifecycle"), "timeline", "admin:lifecycle"),
        Link(_("Dream log"), "bedtime", "admin:dreams"),
        Link(_("Profile"), "person_book", "admin:profile"),
        Link(_("Projects"), "folder_special", "admin:memory_project_changelist"),
    ],
    Section.CONVERSATIONS: [
        Link(_("Conversations"), "forum", "admin:memory_thread_changelist"),
        Link(_("Rounds"), "chat", "admin:memory_round_changelist"),
        Link(_("Streams"), "stream", "admin:memory_stream_changelist"),
        Link(_("Your history"), "history", "memory_manage"),
        Link(_("Imports"), "upload_file", "admin:memory_import_changelist"),
    ],
    Section.AGENTS: [
        Link(_("Connect an agent"), "cable", "admin:connect"),
        Link(_("Context"), "stacks", "admin:context"),
        Link(_("Pins"), "push_pin", "admin:contexts_placement_changelist"),
        Link(_("Context sets"), "library_books", "admin:contexts_contextset_changelist"),
        Link(_("Activity"), "receipt_long", "admin:activity"),
        Link(_("Evidence"), "fact_check", "admin:evidence"),
        Link(_("Learning"), "school", "admin:learning"),
        Link(_("Agent keys"), "key", "admin:memory_agentkey_changelist"),
        Link(_("Applications"), "apps", "admin:memory_application_changelist", _has_applications),
    ],
    Section.PEOPLE: [
        Link(_("Spaces"), "workspaces", "admin:memory_space_changelist"),
        Link(_("Members"), "badge", "admin:memory_membership_changelist"),
        Link(_("People"), "group", "admin:memory_user_changelist", lambda actor: actor.is_tenant_admin),
        Link(_("Invitations"), "mail", "admin:invitations", lambda actor: actor.is_tenant_admin),
        Link(_("Audit log"), "history", "admin:memory_auditevent_changelist"),
        Link(_("Your data"), "shield_person", "admin:your_data"),
    ],
    Section.SYSTEM: [
        Link(_("Tenants"), "domain", "admin:memory_tenant_changelist", lambda actor: actor.is_superuser),
        Link(_("Jobs"), "schedule", "admin:jobs", lambda actor: actor.is_superuser),
        Link(_("Job runs"), "checklist", "admin:memory_jobrun_changelist", lambda actor: actor.is_superuser),
        Link(_("Language model"), "neurology", "admin:language_model", lambda actor: actor.is_admin),
    ],
}

# With all of them open, the last sections would be out of sight on a laptop.
OPEN_AT_FIRST = (Section.KNOWLEDGE, Section.AGENTS)
INSPECTABLE = {
    f"admin:{name}"
    for name in (
        *("find", "agenda", "profile", "activity", "entities", "timeline"),
        *("memory_note_changelist", "memory_memory_changelist", "memory_thread_changelist"),
    )
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    actor = actor_of(request)
    return [
        {
            "name": section.value,
            "title": section.label,
            "starts_open": section in OPEN_AT_FIRST or bool(actor.inspector),
            "items": [_item(link, actor) for link in links if _is_shown(link, actor)],
        }
        for section, links in LINKS.items()
    ]


def _is_shown(link: Link, actor: Actor) -> bool:
    if actor.inspector:
        return link.url_name in INSPECTABLE
    return not link.visible or link.visible(actor)


def _item(link: Link, actor: Actor) -> dict[str, Any]:
    badge = link.badge(actor) if link.badge else 0
    return {"title": str(link.title), "icon": link.icon, "link": reverse(link.url_name), "badge": badge}
