"""These services read a recorded round, change its outcome, and save it as a note."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from memory.conversations import hooks, window
from memory.conversations.indexing import index_messages
from memory.conversations.markdown import as_markdown, title_of
from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import check_address, check_outcome
from memory.core.errors import Conflict
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.notes.models import FROM_ROUND, Note
from memory.notes.services import create_note


def with_messages(rounds: QuerySet[Round]) -> QuerySet[Round]:
    return rounds.prefetch_related(Prefetch("messages", Message.objects.order_by("sequence")))


def usable(rounds: QuerySet[Round]) -> QuerySet[Round]:
    return rounds.exclude(outcome=Round.Outcome.ERROR)


def list_rounds(
    actor: Actor, *, data_source: str | None = None, conversation: str | None = None, newest_first: bool = False
) -> QuerySet[Round]:
    """Lists the rounds of one of the actor's live conversations, which is addressed as in `record_round`."""
    access.require_personal_space(actor)
    data_source, conversation = check_address(data_source, conversation)
    own = _readable(actor).filter(space_id=actor.user.personal_space_id, thread__stream__imported=False)
    rounds = own.filter(thread__stream__data_source=data_source, thread__conversation=conversation)
    return rounds.order_by("-index" if newest_first else "index")


def get_round(actor: Actor, *, round_id: Reference) -> Round:
    return access.get(_readable(actor), round_id)


@transaction.atomic
def set_outcome(actor: Actor, *, round_id: Reference, outcome: str) -> Round:
    """An error stays stored but leaves history and search, and so does what was learned from it. It can be undone."""
    round_ = lock_round(actor, round_id)
    if round_.thread.stream.imported:
        access.require_right_to_delete_rounds(actor, round_.space_id, imported=True)
    was_error, is_error = round_.outcome == Round.Outcome.ERROR, check_outcome(outcome) == Round.Outcome.ERROR
    before = audit.snapshot(round_, "outcome")
    round_.outcome, round_.summary_due = outcome, round_.summary_due and not is_error
    round_.save(update_fields=["outcome", "summary_due"])
    audit.record(actor, "round.update", round_, outcome=outcome, changes=audit.changes_since(before, round_))
    if is_error != was_error:
        index_messages(round_.messages.all())
        window.queue_summaries(round_.thread)
        for hook in hooks.round_marked_error if is_error else hooks.round_restored:
            hook(actor, round_)
    return get_round(actor, round_id=round_id)


def save_as_note(
    actor: Actor,
    *,
    round_id: Reference,
    space: Reference | None = None,
    path: str = "",
    title: str = "",
    tags: Sequence[str] | None = None,
) -> Note:
    """The note is a copy, so it outlives the round."""
    round_ = get_round(actor, round_id=round_id)
    if round_.outcome == Round.Outcome.ERROR:
        raise Conflict(_("This round is marked as an error, so it can't be saved as a note."))
    messages = list(round_.messages.all())
    body, title = as_markdown(messages), title or title_of(messages)
    return create_note(
        actor,
        body=body,
        space=space,
        path=path,
        title=title,
        tags=tags,
        metadata={FROM_ROUND: str(round_.id)},
        is_copy=True,
    )


def lock_round(actor: Actor, round_id: Reference) -> Round:
    """Locks the round's stream first, as every writer does."""
    found = access.get_writable(actor, Round, round_id)
    access.get_writable(actor, Stream, found.thread.stream_id, lock=True)
    return access.get_writable(actor, Round, round_id, lock=True)


def _readable(actor: Actor) -> QuerySet[Round]:
    return with_messages(access.readable(actor, Round).select_related("thread__stream", "space__application"))
