"""These services read streams, conversations and messages."""

import re
from datetime import datetime

from django.db.models import Case, Count, Expression, F, Max, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Left
from django.utils.translation import gettext as _

from memory.conversations.models import Message, Stream, Thread
from memory.core.errors import Invalid, NotFound
from memory.identity import access
from memory.identity.access import Actor, Reference

OPENING_LENGTH = 100
BAD_SESSION = "MEMORY_BAD_SESSION"
LONGEST_SESSION_ID = 2000

_SESSION_ID = re.compile(r"[^:\x00-\x1f]+:[^\x00-\x1f]+")


def list_streams(actor: Actor, *, space: Reference | None = None) -> QuerySet[Stream]:
    """Lists streams, last active first, each with its `message_count` and `last_activity`."""
    streams = access.readable(actor, Stream).select_related("space")
    if space:
        streams = streams.filter(space=access.readable_space(actor, space))
    return streams.annotate(
        message_count=Count("threads__messages"), last_activity=Coalesce(Max("threads__messages__at"), "created_at")
    ).order_by("-last_activity", "id")


def last_activity_at(moment: datetime) -> Expression:
    said = Max("threads__messages__at", filter=Q(threads__messages__created_at__lte=moment))
    return Coalesce(said, Case(When(created_at__lte=moment, then="created_at")))


def list_own_streams(actor: Actor) -> QuerySet[Stream]:
    return list_streams(actor) & own_streams(actor)


def own_streams(actor: Actor) -> QuerySet[Stream]:
    access.require_personal_space(actor)
    return access.readable(actor, Stream).filter(space_id=actor.user.personal_space_id)


def find_session(actor: Actor, session_id: str) -> Stream:
    streams = own_streams(actor)
    if len(session_id) > LONGEST_SESSION_ID or not _SESSION_ID.fullmatch(session_id):
        raise Invalid("session_id", _("Not a session id. Use one from GET /chat/sessions."), code=BAD_SESSION)
    if stream := streams.filter(session_id=session_id).first():
        return stream
    raise NotFound(_("stream"))


def list_session_messages(actor: Actor, *, session_id: str) -> QuerySet[Message]:
    """Lists the messages of all the stream's conversations, oldest first."""
    messages = _messages(actor).filter(thread__stream=find_session(actor, session_id))
    return messages.order_by("at", "thread_id", "sequence")


def list_conversations(
    actor: Actor, *, space: Reference | None = None, stream: Reference | None = None
) -> QuerySet[Thread]:
    """Lists conversations, last written first, each with its `message_count`, `last_activity` and `opening` words."""
    threads = access.readable(actor, Thread).select_related("stream", "space")
    if space:
        threads = threads.filter(space=access.readable_space(actor, space))
    if stream:
        threads = threads.filter(stream=access.get_readable(actor, Stream, stream))
    # These are subqueries, so that only the conversations on the page are counted.
    said = Message.objects.filter(thread=OuterRef("id"))
    asked = said.filter(role=Message.Role.USER).order_by("sequence")
    return threads.annotate(
        message_count=Coalesce(Subquery(said.values("thread").annotate(count=Count("id")).values("count")), 0),
        last_activity=Coalesce(Subquery(said.order_by("-at").values("at")[:1]), "written_at"),
        opening=Subquery(asked.values(start=Left("content", OPENING_LENGTH))[:1]),
    ).order_by("-written_at", "id")


def list_conversations_by_activity(
    actor: Actor, *, space: Reference | None = None, stream: Reference | None = None
) -> QuerySet[Thread]:
    """Orders them by when their latest words were said, which for an import is long before they were written."""
    return list_conversations(actor, space=space, stream=stream).order_by(F("last_activity").desc(), "id")


def last_written_at(moment: datetime) -> Expression:
    stored = Message.objects.filter(thread=OuterRef("id"), created_at__lte=moment).order_by("-sequence")
    return Case(When(written_at__lte=moment, then="written_at"), default=Subquery(stored.values("created_at")[:1]))


def get_conversation(actor: Actor, *, thread_id: Reference) -> Thread:
    return access.get(list_conversations(actor), thread_id)


def list_messages(actor: Actor, *, thread_id: Reference) -> QuerySet[Message]:
    return _messages(actor).filter(thread=access.get_readable(actor, Thread, thread_id)).order_by("sequence")


def get_message(actor: Actor, *, message_id: Reference) -> Message:
    return access.get(_messages(actor), message_id)


def _messages(actor: Actor) -> QuerySet[Message]:
    return access.readable(actor, Message).select_related("round", "thread")
