"""Stores the signals that reflection finds, and takes them back with their rounds."""

from dataclasses import replace
from datetime import date, datetime, tzinfo

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from memory.conversations.models import UNKNOWN_SOURCE, Message, Round, Stream
from memory.identity.models import Space
from memory.language.dates.repeats import is_about_one_time
from memory.language.terms import term_key
from memory.memories.ledger import Ledger
from memory.suppression import tombstones
from memory.suppression.wording import frozen_key
from reflection.extraction.candidates import SignalCandidate
from reflection.signals import repeating, sameness, schedules
from reflection.signals.models import Schedule, Signal, SignalSource
from reflection.signals.sameness import TOPIC_VERSION

TOMBSTONE = "signal"
MOST_COMPARED = 100
_OVER = (Signal.Status.DONE, Signal.Status.CANCELLED)


def raise_signal(ledger: Ledger, candidate: SignalCandidate, message: Message, *, is_judged: bool = False) -> None:
    """The ledger's lock keeps parallel jobs from making twins. What the judge found new merges only with a repeat."""
    # Words that took one occurrence off a series may also name the day that it goes to.
    known = SignalSource.objects.filter(message=message, quote=candidate.quote)
    if known.exclude(closes=True, due__isnull=False).exists():
        return
    said = Signal(space=ledger.space, kind=candidate.kind, text=candidate.text, at=message.at)
    said.schedule = schedule_of(candidate, message.at.astimezone(ledger.space.owner.zone))
    name = Stream.objects.values_list("data_source", flat=True).get(threads=message.thread_id)
    said.data_source, said.project_id = "" if name == UNKNOWN_SOURCE else name, message.round.project_id
    source = SignalSource(message=message, quote=candidate.quote, at=message.at, speaker=message.speaker)
    store(said, source, is_judged=is_judged)


def schedule_of(candidate: SignalCandidate, said_at: datetime) -> Schedule:
    return schedules.read(candidate.quote, said_at, kind=candidate.kind, due=candidate.due)


def store(said: Signal, source: SignalSource, *, is_judged: bool) -> None:
    """Saves the signal, or adds its unsaved source to the same one. Call it with the space's ledger open."""
    space, zone = said.space, said.space.owner.zone
    mention = mention_of(said, zone)
    if is_judged:
        mention = replace(mention, says_moved=False)
    if tombstones.suppressed(space.id, TOMBSTONE, _tombstone_keys(said, mention)):
        return
    _update_topics(space, zone)
    signal = _find_same(said, mention, zone)
    if signal and not _share_a_scope(signal, said):
        return  # It was dismissed elsewhere, and these words must not join another source's.
    if mention.says_moved:
        said_at = said.at.astimezone(zone)
        day = sameness.new_date(source.quote, said_at=said_at, old=signal.due if signal else None) or said.due
        said.schedule = schedules.moved(signal or Signal(kind=said.kind), source.quote, said_at, to=day)
    if signal is None:
        signal = save(said, zone)
    elif not signal.closed_as and said.at >= signal.at:
        _update(signal, said, zone)
    source.signal = signal
    source.schedule = signal.schedule if said.due and schedules.agrees(signal, said.schedule) else said.schedule
    source.save()


def mention_again(source: SignalSource, text: str, schedule: Schedule, *, is_moved: bool) -> None:
    """Takes the unsaved source. The signal keeps its words, unless these move it or add to its schedule."""
    signal = source.signal
    new = schedule if is_moved else schedules.restated(signal, schedule)
    if is_moved or new != signal.schedule:
        signal.snoozed_until = None if new.due != signal.schedule.due else signal.snoozed_until
        signal.text, signal.schedule = text, new
    signal.at, signal.version = source.at, signal.version + 1
    save(signal, signal.space.owner.zone)
    source.schedule = new if schedule.due else schedule
    source.save()


def note_question(answer: Message, quote: str, asked: Message, words: str) -> None:
    for source in SignalSource.objects.filter(message=answer, quote=quote, closes=False):
        context = {"signal_id": source.signal_id, "message": asked, "quote": words, "is_context": True}
        SignalSource.objects.get_or_create(**context, defaults={"at": asked.at, "speaker": asked.speaker})


def close(source: SignalSource, status: str) -> None:
    """Takes the unsaved source whose words close the signal."""
    source.closes = True
    source.save()
    Signal.objects.filter(id=source.signal_id).update(closed_as=status, version=F("version") + 1)


def reopen_closed_by(sources: QuerySet[SignalSource]) -> None:
    closing = sources.filter(closes=True)
    closed = Signal.objects.filter(sources__in=closing, closed_as__in=[Signal.Status.DONE, Signal.Status.CANCELLED])
    # Words that finished one occurrence didn't cancel the series.
    closed = closed.exclude(closed_as=Signal.Status.CANCELLED, id__in=closing.exclude(due=None).values("signal"))
    closed.update(closed_as="", version=F("version") + 1)
    for source in closing.exclude(signal__rule=""):
        if source.due and source.until:
            signal = Signal.objects.select_for_update().get(id=source.signal_id)
            repeating.unfinish(signal, source.due, source.until)
            signal.version += 1
            signal.save(update_fields=["due", "finished", "version"])
    closing.delete()


def mention_of(signal: Signal, zone: tzinfo) -> sameness.Mention:
    return sameness.read(signal.text, due=signal.due, said_at=signal.at.astimezone(zone))


def file_under_topic(signal: Signal, zone: tzinfo) -> None:
    signal.topic, signal.topic_version = _hashes(signal, mention_of(signal, zone)), TOPIC_VERSION


def save(signal: Signal, zone: tzinfo) -> Signal:
    """Keeps the text that it replaces, for the receipts that cite it."""
    file_under_topic(signal, zone)
    reworded = Signal.objects.filter(id=signal.id).exclude(text=signal.text)
    if not signal._state.adding and (stored := reworded.values_list("version", "text").first()):
        signal.keep_earlier_text(*stored)
        _forget_names(signal)
    signal.save()
    return signal


def sources_in(rounds: QuerySet[Round]) -> QuerySet[SignalSource]:
    return SignalSource.objects.filter(message__round__in=rounds)


def raised_only_by(rounds: QuerySet[Round]) -> QuerySet[Signal]:
    sources = SignalSource.objects.filter(signal=OuterRef("id"), closes=False, is_context=False)
    elsewhere = sources.filter(~Q(message__round__in=rounds) | Q(message=None))
    return Signal.objects.filter(~Exists(elsewhere), id__in=sources_in(rounds).values("signal"))


def erase_sources(sources: QuerySet[SignalSource]) -> int:
    """A signal goes with its last source, and otherwise falls back on the others. Returns how many went."""
    for signal in _signals_of(sources.filter(closes=False)):
        tombstones.suppress_rows(signal.space_id, [signal.id])
        if signal.closed_as == Signal.Status.DISMISSED:
            mention = mention_of(signal, signal.space.owner.zone)
            tombstones.suppress(signal.space_id, TOMBSTONE, _tombstone_keys(signal, mention))
    return drop_sources(sources)


def drop_sources(sources: QuerySet[SignalSource]) -> int:
    signals, gone = _signals_of(sources.filter(closes=False)), 0
    sources.delete()
    for signal in signals:
        if remaining := signal.mentions:
            signal.schedule = next((source.schedule for source in reversed(remaining) if source.due), Schedule())
            signal.forget_earlier_texts()  # Any of them may have come from these sources.
            if signal.text != remaining[-1].quote:
                signal.forget_texts_through(signal.version)
            signal.text, signal.at, signal.version = remaining[-1].quote, remaining[-1].at, signal.version + 1
            save(signal, signal.space.owner.zone)
        else:
            signal.delete()
            gone += 1
    return gone


def _forget_names(signal: Signal) -> None:
    """Names that the new text lacks go at once, since they may have been erased."""
    text = signal.text.casefold()
    gone = [
        each.id for each in signal.about.all() if not (each.name.casefold() in text and each.words.casefold() in text)
    ]
    signal.about.filter(id__in=gone).delete()
    signal.unread = True


def _signals_of(sources: QuerySet[SignalSource]) -> list[Signal]:
    return list(Signal.objects.filter(id__in=sources.values("signal")).select_related("space__owner"))


def _update_topics(space: Space, zone: tzinfo) -> None:
    """Rebuilds the topics of a space's signals after an upgrade that changes how they are read."""
    for signal in Signal.objects.filter(space=space).exclude(topic_version=TOPIC_VERSION).iterator():
        file_under_topic(signal, zone)
        Signal.objects.filter(id=signal.id).update(topic=signal.topic, topic_version=TOPIC_VERSION)


def _find_same(said: Signal, mention: sameness.Mention, zone: tzinfo) -> Signal | None:
    topic = _hashes(said, mention)
    related = Signal.objects.filter(space=said.space, topic__overlap=topic).exclude(closed_as=Signal.Status.TRASHED)
    nested = related.filter(Q(topic__contains=topic) | Q(topic__contained_by=topic))
    within_reach = Q(data_source=said.data_source, project=said.project_id) | Q(closed_as=Signal.Status.DISMISSED)
    for signal in nested.filter(within_reach).select_for_update().order_by("-at")[:MOST_COMPARED]:
        known = mention_of(signal, zone)
        # Only the later of the two can say that the date has moved.
        known = replace(known, says_moved=known.says_moved and said.at < signal.at)
        agrees = schedules.agrees(signal, said.schedule)
        if agrees and said.due and signal.due:
            known = replace(known, due=said.due)
        elif signal.rule and said.due and not said.rule and is_about_one_time(said.text):
            continue
        elif known.due == said.due:
            known = replace(known, due=known.due and date.min)  # Two series may share a day.
        # What was done may be due again, on a new day. A routine that was given up may be taken up again.
        is_again = not (agrees and signal.due) if said.due else _closed_before(signal, said)
        is_again = is_again or bool(said.rule and _closed_before(signal, said))
        is_new_task = signal.closed_as in _OVER and is_again
        was_dismissed = signal.closed_as == Signal.Status.DISMISSED and known.topic == mention.topic
        if was_dismissed or (_share_a_scope(signal, said) and sameness.is_same(known, mention) and not is_new_task):
            return signal
    return None


def _closed_before(signal: Signal, said: Signal) -> bool:
    """Whoever said that it was done, and now speaks of it again, has it to do again."""
    return bool(signal.closed_by and signal.closed_by.at <= said.at)


def _share_a_scope(one: Signal, other: Signal) -> bool:
    return (one.data_source, one.project_id) == (other.data_source, other.project_id)


def _update(signal: Signal, said: Signal, zone: tzinfo) -> None:
    new = schedules.restated(signal, said.schedule) if schedules.agrees(signal, said.schedule) else said.schedule
    if said.due and new.due != signal.schedule.due:
        signal.snoozed_until = None
    # A mention with no date leaves the words that gave one, and one of a single occurrence those of the series.
    if (said.due or not signal.due) and said.rule == new.rule:
        signal.text, signal.schedule, signal.at, signal.version = said.text, new, said.at, signal.version + 1
        save(signal, zone)


def _hashes(signal: Signal, mention: sameness.Mention) -> list[int]:
    return sorted(term_key(f"{signal.space_id} {word}") for word in mention.topic)


def _tombstone_keys(signal: Signal, mention: sameness.Mention) -> list[str]:
    """The topic's key also matches the signal on another date, but only until the rules for topics change."""
    return [frozen_key(signal.text), " ".join(sorted(mention.topic))]
