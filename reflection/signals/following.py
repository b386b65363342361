"""A signal follows the memory that was learned from the same words, when that is edited, ended or thrown out."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import dropwhile

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from memory.identity.models import Space
from memory.language.dates import find_deadline
from memory.language.terms import keywords
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.signals import raising, schedules, superseding
from reflection.signals.models import Schedule, Signal, SignalSource

Reason = MemoryChange.Reason

_NEARLY_A_YEAR = timedelta(days=330)
_THROWN_OUT = (Memory.Status.TRASHED, Memory.Status.REJECTED)
# One act can leave several versions: these follow an edit, and those a restore.
_SETTLING = (Reason.UNDOUBTED, Reason.DISPUTED)
_RESTORING = (*_SETTLING, Reason.RESTORED, Reason.ACCEPTED)


def follow_memories(space: Space, memories: Sequence[Memory]) -> None:
    """Call it with the space's ledger open. Only the latest act counts, so it never undoes a change to the signal."""
    changed = {memory.id: memory for memory in memories if memory.own and memory.version > 1}
    if not space.is_personal or not changed:
        return
    mentions = SignalSource.objects.filter(signal__space=space, is_context=False)
    # The quote and its time outlive the message.
    raised = Exists(mentions.filter(quote=OuterRef("quote"), at=OuterRef("at")))
    sources = defaultdict(list)
    for source in MemorySource.objects.filter(raised, memory__in=list(changed), is_context=False):
        sources[changed[source.memory_id]].append(source)
    for memory, own in sources.items():
        reason, before = _latest_act(memory)
        was_out, is_out = before.status in _THROWN_OUT, memory.status in _THROWN_OUT
        if is_out and (not was_out or reason == Reason.RESTATED):
            # Rejected words that are said again raise a signal anew.
            _trash(space, own[-1:] if was_out else own)
        elif was_out and not is_out:
            _restore(space, own)
        if memory.status == Memory.Status.SUPERSEDED != before.status:
            _end_series(space, memory, own)
        elif before.status == Memory.Status.SUPERSEDED and memory.status == Memory.Status.ACCEPTED:
            superseding.follow_return(memory)
        if not is_out and before.text != memory.text:
            for source in own:
                _reword(space, source, old=before.text, new=memory.text)


def _latest_act(memory: Memory) -> tuple[str, MemoryChange]:
    """Returns the reason for the latest act, and the version that it found."""
    history = list(memory.history.order_by("-version"))
    last, *earlier = list(dropwhile(lambda change: change.reason in _SETTLING, history)) or history
    if last.reason in _RESTORING:
        earlier = list(dropwhile(lambda change: change.reason in _RESTORING, earlier))
    return last.reason, earlier[0] if earlier else last


def _signals_of(space: Space, source: MemorySource, closed_as: str = "") -> QuerySet[Signal]:
    said = SignalSource.objects.filter(signal=OuterRef("id"), quote=source.quote, at=source.at, closes=False)
    return Signal.objects.filter(Exists(said), space=space, closed_as=closed_as)


def _trash(space: Space, sources: Sequence[MemorySource]) -> None:
    """A signal that was also said in words which still stand stays, and falls back on those."""
    same = MemorySource.objects.filter(memory__space=space, quote=OuterRef("quote"), at=OuterRef("at"))
    thrown_out = Exists(same.filter(memory__status__in=_THROWN_OUT))
    standing = SignalSource.objects.filter(~thrown_out, signal=OuterRef("id"), closes=False, is_context=False)
    for source in sources:
        ids = [signal.id for signal in _signals_of(space, source) if _is_about(signal, source, source.memory.text)]
        gone = Signal.objects.filter(~Exists(standing), id__in=ids, closed_as="")
        gone.update(closed_as=Signal.Status.TRASHED, version=F("version") + 1)
        these = SignalSource.objects.filter(signal__space=space, quote=source.quote, at=source.at)
        raising.drop_sources(these.filter(signal__in=ids, signal__closed_as="", closes=False))
        if source.memory.status == Memory.Status.REJECTED:
            raising.reopen_closed_by(these)


def _restore(space: Space, sources: Sequence[MemorySource]) -> None:
    # Of those that the same words raised again and again, one is enough.
    found = {
        (signal.text, signal.due): signal.id
        for source in sources
        for signal in _signals_of(space, source, Signal.Status.TRASHED)
        if _is_about(signal, source, source.memory.text)
    }
    trashed = Signal.objects.filter(id__in=found.values(), closed_as=Signal.Status.TRASHED)
    trashed.update(closed_as="", version=F("version") + 1)


def _end_series(space: Space, memory: Memory, sources: Sequence[MemorySource]) -> None:
    for source in sources:
        for signal in _signals_of(space, source).exclude(rule="").select_for_update():
            if _is_about(signal, source, memory.text):
                superseding.follow_ending(space, memory, signal)


def _reword(space: Space, source: MemorySource, *, old: str, new: str) -> None:
    live = [signal for signal in _signals_of(space, source).select_for_update() if _is_about(signal, source, old)]
    signal = max(live, key=lambda signal: _shared(signal.text, old), default=None)
    if signal is None or signal.text == new:
        return
    zone = space.owner.zone
    said_at, now = source.at.astimezone(zone), timezone.now().astimezone(zone)
    was, schedule = (schedules.read_anew(text, said_at, kind=signal.kind) for text in (old, new))
    is_changed = was != schedule
    if not schedule.until and not schedule.rule:
        # Mending a typo must not make an overdue "Friday" the next one.
        is_changed = bool(was.until or was.rule) or _day_words(old, said_at) != _day_words(new, said_at)
        schedule = Schedule(_due(new, said_at, now))
    if is_changed and schedule != signal.schedule:
        signal.schedule, signal.snoozed_until = schedule, None
    signal.text, signal.version = new, signal.version + 1
    raising.save(signal, zone)


def _is_about(signal: Signal, source: MemorySource, text: str) -> bool:
    """A language model may draw several memories from one quote. The signal goes with the one most like it."""
    others = Memory.objects.filter(space=signal.space_id, sources__quote=source.quote, sources__at=source.at)
    texts = others.exclude(id=source.memory_id).values_list("text", flat=True)
    return all(_shared(signal.text, other) <= _shared(signal.text, text) for other in texts)


def _shared(one: str, other: str) -> int:
    return len(set(keywords(one)) & set(keywords(other)))


def _day_words(text: str, said_at: datetime) -> str:
    found = find_deadline(text, said_at)
    return found.text.casefold() if found else ""


def _due(text: str, said_at: datetime, now: datetime) -> date | None:
    then, anew = (found.date if (found := find_deadline(text, moment)) else None for moment in (said_at, now))
    if then and then >= now.date():
        return then
    # A calendar date that has only just passed is overdue, and not next year's.
    return then if anew is None or (then and anew - now.date() > _NEARLY_A_YEAR) else anew
