from django.db.models import F, Model, QuerySet

from memory.conversations.models import Round
from memory.erasure.hooks import Erased
from memory.identity.access import Actor
from memory.language.restatements.restating import Statement
from memory.memories.ledger import open_ledger
from memory.suppression.tombstones import suppress_rows
from reflection.signals import raising
from reflection.signals.models import Signal, SignalSource


def erase_traces(erased: Erased) -> dict[str, int]:
    """A signal goes with the message that raised it, and with a memory of the same words."""
    if not (erased.unlearned or erased.quotes):
        return {}
    statement = Statement(erased.quotes)

    with open_ledger(erased.space):
        sources = SignalSource.objects.filter(signal__space=erased.space)
        said = sources.values_list("id", "message", "quote").iterator()
        ids = [row for row, message, quote in said if message in erased.unlearned or statement.overlaps(quote)]
        # Its sentence may have been blanked as a restatement.
        blanked = erased.among(set(sources.exclude(message=None).values_list("message", flat=True)))
        ids += (
            sources.filter(message__in=blanked)
            .exclude(message__content__contains=F("quote"))
            .values_list("id", flat=True)
        )
        gone = raising.erase_sources(sources.filter(id__in=ids))

        # An edit can put the words into a signal whose sources don't hold them.
        left = Signal.objects.filter(space=erased.space).values_list("id", "text")
        ids = [row for row, text in left if statement.repeats(text)]
        suppress_rows(erased.space.id, ids)
        Signal.objects.filter(id__in=ids).delete()
    return {"signals": gone + len(ids)}


def withdraw(actor: Actor, round_: Round) -> None:
    """Takes back the signals of a round marked as an error. Closed ones stay, in case the round is restored."""
    sources = raising.sources_in(Round.objects.filter(id=round_.id))
    raising.reopen_closed_by(sources)
    raising.drop_sources(sources.filter(signal__closed_as=""))


def count_raised(actor: Actor, rounds: QuerySet[Round]) -> dict[type[Model], int]:
    return {Signal: raising.raised_only_by(rounds).count()}


def trash_raised(actor: Actor, rounds: QuerySet[Round]) -> int:
    """Trashes the signals that only these rounds raised, and keeps their quotes. What the user closed stays closed."""
    live = raising.raised_only_by(rounds).filter(closed_as="")
    return live.update(closed_as=Signal.Status.TRASHED, version=F("version") + 1)


def erase_raised(actor: Actor, rounds: QuerySet[Round]) -> int:
    return raising.erase_sources(raising.sources_in(rounds))
