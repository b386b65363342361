"""The pages that show people and things."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory.admin.base.site import Crumb, paginate, show
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory
from reflection.admin.entities import link_map
from reflection.entities import dossiers, regrouping, services
from reflection.entities.models import Entity

ENTITIES: Crumb = (_("People and things"), reverse_lazy("admin:entities"))
PAGE_SIZE = 50
LINES_SHOWN = 20


def list_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    q, kind = request.GET.get("q", ""), request.GET.get("kind", "")
    page = paginate(request, services.list_entities(actor, q=q, kind=kind, by_mentions=True), PAGE_SIZE)
    return show(
        request,
        "reflection/admin/entities/list.html",
        title=ENTITIES[0],
        page=page,
        q=q,
        kind=kind,
        kinds=Entity.Kind.choices,
        map=link_map.draw(list(page), dossiers.count_links(list(page))),
    )


def entity_page(request: HttpRequest, actor: Actor, entity_id: UUID) -> HttpResponseBase:
    def section(rows: QuerySet[Any]) -> dict[str, Any]:
        shown = list(rows if "all" in request.GET else rows[:LINES_SHOWN])
        return {"rows": shown, "more": rows.count() - len(shown) if len(shown) == LINES_SHOWN else 0}

    dossier = dossiers.get_dossier(actor, entity_id=entity_id)
    portrait = dossier.portrait
    may_write = access.may_write_in(actor, portrait.entity.space_id)
    return show(
        request,
        "reflection/admin/entities/entity.html",
        title=portrait.name,
        parent=ENTITIES,
        portrait=portrait,
        aliases=[alias for alias in portrait.aliases if alias != portrait.name],
        holds=section(dossier.holds),
        used_to=section(dossier.used_to),
        happened=section(dossier.happened),
        coming=section(dossier.coming),
        totals=dossier.totals,
        linked=dossier.linked,
        duplicates=regrouping.likely_duplicates(actor, entity_id=entity_id)[:3] if may_write else [],
        may_write=may_write,
    )


def about_panel(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    subjects = dossiers.list_subjects(actor, memory_id=memory.id)
    return render_to_string("reflection/admin/entities/about.html", {"subjects": subjects}) if subjects else ""
