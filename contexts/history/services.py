from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from contexts.history import blocks
from contexts.history.blocks import Block
from memory.conversations.models import Message, Round, Thread
from memory.conversations.recording import check_address
from memory.conversations.services import usable, with_messages
from memory.core.validators import check_range
from memory.identity import access
from memory.identity.access import Actor
from memory.language.tokens import count_tokens

DEFAULT_TOKENS = 4000
MOST_TOKENS = 1_000_000
# A block's tags alone take more, which bounds how many summaries are worth reading.
_FEWEST_TOKENS_IN_A_BLOCK = 20
_ONE_SITTING = timedelta(hours=3)
_LAST_TURNS, _OF_A_TURN = 4, 250


@dataclass(frozen=True)
class History:
    text: str = ""
    tokens: int = 0
    rounds: int = 0
    dropped: int = 0
    skipped: int = 0
    shortened: int = 0
    too_long: int = 0
    blocks: Sequence[Block] = ()  # The blocks of the text, oldest first.


@dataclass(frozen=True)
class Rounds:
    newest_first: Sequence[Block] = ()
    ready: int = 0  # How many rounds of the whole conversation can be shown.
    waiting: int = 0  # How many wait for their summary.


def get_history(
    actor: Actor, *, data_source: str | None = None, conversation: str | None = None, max_tokens: int = DEFAULT_TOKENS
) -> History:
    """Reads the conversation that `record_round` writes to when given the same `data_source` and `conversation`."""
    rounds = read_rounds(actor, data_source=data_source, conversation=conversation, max_tokens=max_tokens)
    fitted = blocks.newest_that_fit(rounds.newest_first, max_tokens)
    text = "\n".join(block.text for block in fitted.blocks)
    return History(
        text,
        count_tokens(text),
        rounds=len(fitted.blocks),
        dropped=max(rounds.ready - len(fitted.blocks), 0),
        skipped=rounds.waiting,
        shortened=fitted.shortened,
        too_long=fitted.too_long,
        blocks=fitted.blocks,
    )


def read_rounds(
    actor: Actor, *, data_source: str | None, conversation: str | None, max_tokens: int, as_of: datetime | None = None
) -> Rounds:
    """Reads at least as many rounds as `max_tokens` can hold."""
    access.require_personal_space(actor)
    data_source, conversation = check_address(data_source, conversation)
    check_range("max_tokens", max_tokens, 0, MOST_TOKENS)
    thread = _threads(actor, data_source, conversation).first()
    if thread is None:
        return Rounds()
    rounds = usable(thread.rounds.order_by("-index"))
    if as_of:
        rounds = rounds.filter(at__lte=as_of).exclude(messages__at__gt=as_of)
    recent = list(with_messages(rounds)[: settings.DAYBOOK_VERBATIM_ROUNDS])
    older = rounds.filter(index__lt=recent[-1].index if recent else thread.last_index + 1)
    summarised = older.exclude(summary="").only("thread", "index", "at", "outcome", "summary")
    found = [blocks.verbatim_block(round_, list(round_.messages.all()), data_source) for round_ in recent]
    found += [
        blocks.summary_block(round_, round_.summary, data_source)
        for round_ in summarised[: max_tokens // _FEWEST_TOKENS_IN_A_BLOCK]
    ]
    counts = older.aggregate(ready=Count("id", filter=~Q(summary="")), waiting=Count("id", filter=Q(summary="")))
    return Rounds(found, len(recent) + counts["ready"], counts["waiting"])


def last_words(actor: Actor, *, data_source: str, conversation: str, as_of: datetime | None = None) -> str:
    """Returns the last turns of a conversation that is under way, each cut short."""
    if not actor.reaches_personal_space:
        return ""
    now = as_of or timezone.now()
    said = Message.objects.filter(thread__in=_threads(actor, data_source, conversation), role__in=["user", "assistant"])
    said = said.filter(at__range=(now - _ONE_SITTING, now)).exclude(round__outcome=Round.Outcome.ERROR)
    turns = said.exclude(content="").order_by("-sequence").values_list("content", flat=True)[:_LAST_TURNS]
    return "\n".join(turn[:_OF_A_TURN] for turn in reversed(turns))


def _threads(actor: Actor, data_source: str, conversation: str) -> QuerySet[Thread]:
    own = access.readable(actor, Thread).filter(space_id=actor.user.personal_space_id, stream__imported=False)
    return own.filter(stream__data_source=data_source, conversation=conversation)
