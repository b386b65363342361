"""Tells an agent since when conversations are kept, so that it doesn't take what was learned for all that was said."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Min

from contexts.packing.blocks import Block, block
from contexts.recall.excerpts import Excerpt
from contexts.recall.questions import OF_THE_PAST, Question
from memory.conversations.models import Round
from memory.core import markup
from memory.identity import access


def notice(question: Question, given: Iterable[Excerpt]) -> Block:
    """It is due when the question, or what answers it, reaches back past the oldest kept round."""
    actor = question.actor
    if question.ask not in (*OF_THE_PAST, "talk", "changes") or not actor.reaches_personal_space:
        return Block()
    days = [each.day(question.zone) for each in given if each.kind in ("memory", "episode")]
    days += [question.stretch.first] if question.stretch and (days or question.ask == "talk") else []
    if not days or not question.covers_personal_space:
        return Block()
    kept_for = access.readable_space(actor, None).policy.retention_days
    if kept_for is None or min(days) >= question.today - timedelta(days=kept_for):
        return Block()
    own = access.readable(actor, Round).filter(space=actor.user.personal_space_id, thread__stream__imported=False)
    oldest = own.aggregate(at=Min("at"))["at"]
    since = oldest.astimezone(question.zone).date() if oldest else question.today
    if min(days) >= since:
        return Block()
    return block(
        markup.element("kept", "Older conversations are deleted. What was learned from them stays.", since=since)
    )
