"""These services remove the last item of a conversation, or all of them, as a framework's session does."""

from django.db import transaction
from django.db.models import QuerySet

from memory.conversations import recording
from memory.conversations.item_shapes import Item
from memory.conversations.items import items_of, shorten
from memory.conversations.models import Round, Stream
from memory.conversations.services import list_rounds, usable
from memory.episodes import removal as episode_removal
from memory.erasure.locks import lock_imports
from memory.erasure.round_deletion import clear_rounds
from memory.identity import access, audit
from memory.identity.access import Actor


@transaction.atomic
def pop_item(actor: Actor, *, data_source: str | None = None, conversation: str | None = None) -> Item | None:
    round_ = usable(_locked_rounds(actor, data_source, conversation)).first()
    if round_ is None:
        return None
    *kept, popped = items_of(round_)
    if kept:
        shorten(round_, kept)
        audit.record(actor, "round.update", round_, items=len(kept))
    else:
        clear_rounds(actor, Round.objects.filter(id=round_.id))
    return popped


@transaction.atomic
def clear_items(
    actor: Actor, *, data_source: str | None = None, conversation: str | None = None, learned: bool = False
) -> None:
    ids = _locked_rounds(actor, data_source, conversation).values("id")
    data_source, conversation = recording.check_address(data_source, conversation)
    told = episode_removal.of_stream(actor.user.personal_space_id, data_source, imported=False)
    episode_removal.delete(told.filter(conversation=conversation), for_good=actor.is_person)
    clear_rounds(actor, Round.objects.filter(id__in=ids), learned=learned)


def _locked_rounds(actor: Actor, data_source: str | None, conversation: str | None) -> QuerySet[Round]:
    space = access.writable_space(actor, None)
    data_source, conversation = recording.check_address(data_source, conversation)
    lock_imports([space.id])
    streams = Stream.objects.filter(space=space, data_source=data_source, imported=False)
    locked = list(streams.select_for_update(no_key=True))
    rounds = list_rounds(actor, data_source=data_source, conversation=conversation, newest_first=True)
    return rounds.filter(thread__stream__in=locked)
