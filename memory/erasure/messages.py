"""This module erases a message or a stream. Callers have checked the rights, and hold the stream's lock."""

from memory.conversations.models import Message, Round, Stream
from memory.core.batching import batched
from memory.erasure import derived_notes, episodes, memories, notes, text_copies
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.erasure.round_deletion import drop_emptied
from memory.identity.access import Actor
from memory.language.restatements.restating import Statement
from memory.language.restatements.verbatim import BLANK
from memory.memories import quotes
from memory.suppression import log, tombstones
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.models import Import

AT_ONCE = 1000


def erase_message(actor: Actor | None, message: Message) -> Counts:
    rounds = Round.objects.filter(id=message.round_id)
    rows = (Message.objects.filter(id=message.id), rounds)
    counts = text_copies.erase(Erased(message.space, rows, texts=[message.content], unlearned=[message.id]))
    quoted = message.memory_sources.values_list("quote", flat=True)
    quotes.drop_items_that_quote(message.space_id, Statement([message.content, *quoted]))
    if message.role in (Message.Role.USER, Message.Role.ASSISTANT):  # A saved round has no other roles.
        counts += notes.erase_along(actor, derived_notes.saved_from(actor, message.space, rounds))
        exclusions.exclude_saved_notes(message.space_id, rounds)
    counts += memories.unlearn(actor, message)
    exclusions.exclude_learned(message.space_id)
    log.record(log.Kind.MESSAGE, [message.id])
    quotes.suppress_messages([message])
    Message.objects.filter(id=message.id).delete()
    quotes.refresh_rounds([message.round_id])
    Round.objects.filter(id=message.round_id, messages=None).delete()
    drop_emptied([message.thread_id])
    return counts + Counts(messages=1)


def suppress_stream(stream: Stream) -> None:
    """Leaves the tombstones that tell an erasure from a clear: the messages are left out if sent or imported again."""
    said = Message.objects.filter(thread__stream=stream)
    found = said.only("space", "round", "fingerprint").iterator(chunk_size=AT_ONCE)
    for batch in batched(found, AT_ONCE):
        quotes.suppress_messages(batch)
    episodes.delete_with_stream(stream, for_good=True)
    # This covers the stream's rounds that had expired, which an older export holds.
    tombstones.suppress(stream.space_id, "stream", [str(stream.id)])
    exclusions.exclude_stream(stream, for_good=True)
    # An import's rows bear its time.
    brought_it = Import.objects.filter(space_id=stream.space_id, created_at__in=said.values("created_at"))
    exclusions.blank_names_later(brought_it)
    brought_it.exclude(finished_at=None).update(name=BLANK, me="")
