from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _

from memory.admin.base.forms import Form, form_page
from memory.admin.base.site import done, paginate, show
from memory.episodes import services as episodes
from memory.episodes.models import Episode
from memory.identity import access
from memory.identity.access import Actor
from reflection import timeline
from reflection.entities.services import get_entity, list_entities

ENTITIES_OFFERED = 200


def timeline_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    sort, entity = request.GET.get("sort", ""), request.GET.get("entity", "")
    chosen = get_entity(actor, entity_id=entity) if entity else None
    offered = [*list_entities(actor, by_mentions=True)[:ENTITIES_OFFERED], *([chosen] if chosen else [])]
    return show(
        request,
        "reflection/admin/timeline/timeline.html",
        title=_("Timeline"),
        page=paginate(request, timeline.list_entries(actor, sort=sort, entity=entity), 50),
        sorts=timeline.Sort.choices,
        sort=sort,
        entities=sorted({each.entity.id: each for each in offered}.values(), key=lambda each: each.name.casefold()),
        chosen=chosen,
        writable=set(access.writable_space_ids(actor)),
    )


def delete_episode(request: HttpRequest, actor: Actor, episode_id: UUID) -> HttpResponseBase:
    def submit(data: object) -> HttpResponseBase:
        episodes.delete_episode(actor, episode_id=episode_id)
        return done(request, _("Deleted."), reverse("admin:timeline"))

    return form_page(
        request,
        Form,
        submit,
        title=_("Delete"),
        button=_("Delete"),
        template="memory/admin/erasure/confirm.html",
        warning=_("This deletes what is remembered of the conversation. Its messages and memories stay."),
        quote=access.get_writable(actor, Episode, episode_id).text,
        parent=(_("Timeline"), reverse("admin:timeline")),
    )
