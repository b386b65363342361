"""This module removes episodes, and words from them, with what they were made from."""

from django.db.models import QuerySet

from memory.conversations.models import Round, Stream
from memory.episodes import forgetting, removal
from memory.episodes.models import Episode, EpisodeSource
from memory.erasure.hooks import Erased
from memory.identity.access import Actor
from memory.language.restatements.restating import Statement
from memory.memories.models import Memory


def erase_traces(erased: Erased) -> None:
    if erased.unlearned:
        # The reply may repeat an erased message, so all that is told of its round goes.
        removal.drop(EpisodeSource.objects.filter(message__round__messages__in=erased.unlearned))
    if not (erased.texts and Episode.objects.filter(space=erased.space).exists()):
        return
    for rows in erased.rows:
        for memory in rows.iterator(chunk_size=200) if rows.model is Memory else ():
            forgetting.erase_where_said(memory)
    forgetting.erase_everywhere(erased.space, Statement(erased.quotes))


def delete_with_stream(stream: Stream, *, for_good: bool) -> None:
    """An export's expired rounds arrive in an imported stream, while their episodes still name the live one."""
    named = removal.of_stream(stream.space_id, stream.data_source, imported=stream.imported)
    removal.delete(named, for_good=for_good)
    removal.delete(_told_from(Round.objects.filter(thread__stream=stream)), for_good=for_good)


def revive_stream(actor: Actor, session_id: str) -> None:
    """Makes an expired stream's row again if it has left episodes, so that it can be cleared like any other."""
    space = actor.user.personal_space
    for data_source, imported in Episode.objects.filter(space=space).values_list("data_source", "imported").distinct():
        if Stream(space=space, data_source=data_source, imported=imported).make_session_id() == session_id:
            Stream.objects.get_or_create(space=space, data_source=data_source, imported=imported)


def _told_from(rounds: QuerySet[Round]) -> QuerySet[Episode]:
    return Episode.objects.filter(id__in=rounds.values("episode"))
