"""This module erases the copies of erased text that no foreign key leads to, such as stored replies."""

from typing import Any
from uuid import UUID

from django.db.models import Count, F, Q, QuerySet

from memory.conversations.models import Thread
from memory.erasure import hooks
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.identity.models import Space, StoredReply, User
from memory.language.restatements.restating import Statement
from memory.memories.models import Memory
from memory.transfer.uploads.models import Import


def erase(erased: Erased) -> Counts:
    """Call it before the erased rows are deleted."""
    counts = Counts()
    for eraser in hooks.erase_traces:
        counts.update(eraser(erased) or {})
    StoredReply.objects.filter(user__personal_space__in=readers(erased.space)).exclude(reply=None).update(reply=None)
    # An error quotes the record that it is about, in a form that can't be matched.
    Import.objects.filter(space=erased.space).exclude(errors=[]).update(errors=[])
    _blank_titles(erased)
    return counts


def _blank_titles(erased: Erased) -> None:
    """A title outlasts the round that it was made from, and then only its words tie it to what that round taught."""
    if not erased.texts:
        return
    titled = Thread.objects.filter(space=erased.space).exclude(title="")
    cut_short = titled.alias(left=Count("rounds")).filter(left__lt=F("last_index"))
    if titles := dict(cut_short.values_list("id", "title")):
        statement = Statement(erased.texts)
        # A note or a message can be long enough to share words with any title, so only a repeat of it counts.
        loosely = any(rows.model is Memory for rows in erased.rows)
        ids = [
            id_
            for id_, title in titles.items()
            if statement.repeats(title) or (loosely and statement.restatements(title))
        ]
        Thread.objects.filter(id__in=ids).update(title="")


def readers(space: Space) -> QuerySet[Any, UUID]:
    """Returns the personal spaces of all who may ever have read this space, since former members aren't recorded."""
    theirs = Q(personal_space=space) if space.is_personal else Q(tenant_id=space.tenant_id)
    return User.objects.filter(theirs).values_list("personal_space_id", flat=True)
