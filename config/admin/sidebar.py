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


class Section(TextChoices):
    TOP = "top", ""
    KNOWLEDGE = "knowledge", _("Knowledge")
    CONVERSATIONS = "conversations", _("Conversations")
    AGENTS = "agents", _("Agents")
    PEOPLE = "people", _("People")
    SYSTEM = "system", _("System")


@dataclass(frozen=True)
class Link:
    section: Section
    title: StrOrPromise
    icon: str  # The name of a Material Symbol.
    url_name: str
    order: int = 50
    visible: Callable[[Actor], bool] | None = None
    badge: Callable[[Actor], int] | None = None


# With all of them open, the last sections would be out of sight on a laptop.
OPEN_AT_FIRST = (Section.KNOWLEDGE, Section.AGENTS)
INSPECTABLE = {
    f"admin:{name}"
    for name in (
        *("find", "agenda", "profile", "activity"),
        *("memory_note_changelist", "memory_memory_changelist", "memory_thread_changelist"),
    )
}

_links = [Link(Section.TOP, _("Home"), "home", "admin:index", order=0)]


def add_link(link: Link) -> None:
    _links.append(link)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    actor = actor_of(request)
    links = sorted((link for link in _links if _is_shown(link, actor)), key=lambda link: link.order)
    return [
        {
            "name": section.value,
            "title": section.label,
            "starts_open": section in OPEN_AT_FIRST or bool(actor.inspector),
            "items": [_item(link, actor) for link in links if link.section == section],
        }
        for section in Section
    ]


def _is_shown(link: Link, actor: Actor) -> bool:
    if actor.inspector:
        return link.url_name in INSPECTABLE
    return not link.visible or link.visible(actor)


def _item(link: Link, actor: Actor) -> dict[str, Any]:
    badge = link.badge(actor) if link.badge else 0
    return {"title": str(link.title), "icon": link.icon, "link": reverse(link.url_name), "badge": badge}
