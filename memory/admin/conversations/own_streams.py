"""The pages at /memory-manage show a user's own streams, and nobody else's."""

from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from memory.admin.base.site import done, public_address, show
from memory.admin.conversations.shared import MANAGE, cleared_message, confirm_removal, paged, paged_messages
from memory.conversations import browsing
from memory.conversations.models import Round
from memory.erasure import round_deletion
from memory.identity import access
from memory.identity.access import Actor

STREAMS_PER_PAGE = 10


def streams_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(
        request,
        "memory/admin/conversations/manage.html",
        title=MANAGE[0],
        retention_days=actor.user.personal_space.policy.retention_days,
        rounds_url=public_address(request, "/api/v1/rounds"),
        **paged(request, browsing.list_own_streams(actor), size=STREAMS_PER_PAGE),
    )


def messages_page(request: HttpRequest, actor: Actor, stream_id: UUID) -> HttpResponseBase:
    stream = access.get(browsing.own_streams(actor), stream_id)
    rows = browsing.list_session_messages(actor, session_id=stream.session_id)
    context = paged_messages(request, rows)
    return show(
        request,
        "memory/admin/conversations/manage_stream.html",
        title=str(stream),
        parent=MANAGE,
        stream=stream,
        **context,
    )


def clear_all(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def clear(learned: bool) -> HttpResponseBase:
        return done(request, cleared_message(round_deletion.clear_own_streams(actor, learned=learned)), MANAGE[1])

    access.require_person(actor)
    rounds = Round.objects.filter(thread__stream__in=browsing.own_streams(actor))
    title = _("Clear all your streams?")
    return confirm_removal(request, actor, rounds, clear, title=title, button=_("Clear all"), parent=MANAGE)
