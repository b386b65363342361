from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from memory.conversations.models import Stream
from memory.core.validators import check_name
from memory.episodes import removal, withholding
from memory.episodes.models import Episode
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.spaces.projects import get_project


def list_episodes(
    actor: Actor,
    *,
    space: Reference | None = None,
    project: Reference | None = None,
    data_source: str = "",
    since: datetime | None = None,
    until: datetime | None = None,
) -> QuerySet[Episode]:
    """Lists episodes, newest first. A person sees those that are withheld from agents too."""
    wanted = {
        "space": space and access.readable_space(actor, space),
        "project": project and get_project(actor, project=project),
        "data_source": check_name("data_source", data_source, blank=True),
        "at__gte": since,
        "at__lte": until,
    }
    episodes = _shown(actor).filter(**{name: value for name, value in wanted.items() if value})
    return episodes.prefetch_related("sources").order_by("-at", "id")


def get_episode(actor: Actor, *, episode_id: Reference) -> Episode:
    return access.get(_shown(actor).prefetch_related("sources"), episode_id)


@transaction.atomic
def delete_episode(actor: Actor, *, episode_id: Reference) -> None:
    """It is not made again. Its rounds stay, and so does what else was learned from them."""
    episode = access.get_writable(actor, Episode, get_episode(actor, episode_id=episode_id).id)
    access.require_right_to_delete_rounds(actor, episode.space_id, imported=episode.imported)
    # Its rounds change, so their stream is locked first.
    streams = Stream.objects.filter(id__in=episode.rounds.values("thread__stream"))
    list(streams.select_for_update(no_key=True).order_by("id"))
    audit.record(actor, "episode.delete", episode)
    removal.delete(Episode.objects.filter(id=episode.id), for_good=True)


def for_agents(actor: Actor) -> QuerySet[Episode]:
    """Returns the episodes that may be handed to an agent, whoever the actor is."""
    withheld = withholding.withheld(list(access.readable_space_ids(actor)))
    return access.readable(actor, Episode).exclude(text="").exclude(id__in=withheld)


def _shown(actor: Actor) -> QuerySet[Episode]:
    return access.readable(actor, Episode).exclude(text="") if actor.is_person else for_agents(actor)
