"""Stores what was found in some rounds, in transactions so short that no request notices them.

If it is killed between two, it is simply repeated, since a message's quote is stored once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory.conversations.locks import share_stream
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round, Thread
from memory.conversations.names import add_names
from memory.language.sentences import split_sentences
from memory.memories import events, sharing
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory
from reflection.extraction.candidates import Extraction, Heard
from reflection.hearing import forgetting, judging, signals
from reflection.hearing.judging import Verdicts
from reflection.learning import findings, memories
from reflection.learning.backlog import unreflected
from reflection.learning.findings import Finding
from reflection.profile.merging import note_conversation
from reflection.reader import loading
from reflection.signals.raising import note_question

_LEAST_FROM_NEWS, _LEAST_FROM_SMALL_TALK = 0.1, 0.3
_LONGEST_LEAD = 300
_AMONG_PEOPLE = 6  # To this power, a chance must be 0.93 to end a memory, and 0.64 to doubt it.


def save(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], extraction: Extraction) -> Counter[str]:
    """`messages` are those that the extractor read. A round that has changed since is left to be read again."""
    counts: Counter[str] = Counter()
    unchanged = {round_.id: round_ for round_ in rounds}
    for finding in findings.by_quote(extraction, messages, unchanged):
        if finding.message.round_id not in unchanged:
            continue
        # Each is judged against what those before it have left, and outside the lock.
        spoken = _spoken(thread, finding, extraction.method)
        verdicts = _judge(finding, spoken)
        if not (finding.memories or finding.signals or finding.heard.forgets or verdicts.bear_on_anything):
            continue
        with transaction.atomic():
            share_stream(thread.stream_id)
            with open_ledger(thread.space) as ledger:
                if not _is_unchanged(finding.message):
                    del unchanged[finding.message.round_id]
                elif _is_still_asked(finding):
                    counts.update(_store(ledger, finding, spoken, verdicts))
    _note_names(extraction, messages, unchanged)
    # Each is a statement of its own, outside any transaction, because recording updates earlier rounds.
    done = {"reflected_at": timezone.now(), "reflection_failures": 0, "read_for_events": True}
    counts["rounds"] = sum(_as_it_was_read(round_).update(**done) for round_ in unchanged.values())
    if counts["rounds"]:
        with transaction.atomic():
            share_stream(thread.stream_id)
            if Thread.objects.filter(id=thread.id).exists():
                note_conversation(thread.space)
    return counts


def save_events(
    thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], extraction: Extraction
) -> Counter[str]:
    """Stores the events of rounds that have been reflected on already. Words that forget or correct one count too."""
    counts, by_id = Counter[str](), {round_.id: round_ for round_ in rounds}
    for finding in findings.by_quote(extraction, messages, by_id):
        spoken = _spoken(thread, finding, extraction.method)
        on_events = Verdicts(tuple(each for each in _judge(finding, spoken).earlier if each.memory.happened_on))
        same = Message.objects.filter(id=finding.message.id, content=finding.message.content)
        with transaction.atomic():
            share_stream(thread.stream_id)
            with open_ledger(thread.space) as ledger:
                if not same.exclude(round__outcome=Round.Outcome.ERROR).exists():
                    continue
                if finding.heard.forgets:
                    counts.update(forgetting.forget(ledger, finding.heard, finding.message, on_events))
                else:
                    counts.update(memories.store(ledger, finding, spoken, on_events))
    _note_names(extraction, messages, by_id)
    return counts


def _spoken(thread: Thread, finding: Finding, method: str) -> Memory:
    """Makes an unsaved memory of some words, with who said them, when and where."""
    source, message = thread.stream.data_source, finding.message
    spoken = Memory(
        space=thread.space,
        text=finding.heard.text,
        method=method,
        at=message.at,
        speaker=message.speaker,
        own=message.own,
        author_id=message.round.author_id,
        metadata=message.round.metadata | message.metadata,
        data_source="" if source == UNKNOWN_SOURCE else source,
        project_id=message.round.project_id,
    )
    if any(each.kind == Memory.Kind.EVENT for each in finding.memories):
        spoken.happened_on = events.day_of(spoken, finding.quote, _leading_up_to(finding))
    return spoken


def _leading_up_to(finding: Finding) -> str:
    """Returns the quote's sentence as far as the quote, since a day is often named once for several events."""
    before = finding.message.content.partition(finding.quote)[0][-_LONGEST_LEAD:]
    return split_sentences(f"{before}x")[-1].text


def _note_names(extraction: Extraction, messages: Sequence[Message], rounds: dict[UUID, Round]) -> None:
    by_round = defaultdict(list)
    for place, name in extraction.names:
        by_round[messages[place].round_id].append(name)
    for round_id in by_round.keys() & rounds.keys():
        add_names(round_id, by_round[round_id])


def _judge(finding: Finding, spoken: Memory) -> Verdicts:
    heard = finding.heard
    if (reader := loading.get()) is None:
        return Verdicts()
    verdicts = judging.judge(reader, spoken, heard.words, forgets=heard.forgets)
    if heard.forgets:
        return verdicts
    if heard.among_people:
        # Friends return to the same matters again and again, and the judge takes too much of that for news.
        surer = (replace(each, changed=each.changed**_AMONG_PEOPLE) for each in verdicts.earlier)
        verdicts = replace(verdicts, earlier=tuple(surer))
    # A doubt makes a memory of words that nothing else calls for, so more is asked of it then.
    is_idle = heard.is_faint and not (finding.memories or finding.signals)
    least = 0 if finding.memories else _LEAST_FROM_SMALL_TALK if is_idle else _LEAST_FROM_NEWS
    earlier = (each for each in verdicts.earlier if each.changed >= least and _may_change(heard, spoken, each.memory))
    return replace(verdicts, earlier=tuple(earlier), signals=() if is_idle else verdicts.signals)


def _may_change(heard: Heard, spoken: Memory, memory: Memory) -> bool:
    """A data source changes only what it may learn."""
    return memory.kind in heard.kinds and (heard.serves_purpose or memory.data_source == spoken.data_source != "")


def _store(ledger: Ledger, finding: Finding, spoken: Memory, verdicts: Verdicts) -> Iterator[str]:
    if finding.heard.forgets:
        yield from forgetting.forget(ledger, finding.heard, finding.message, verdicts)
        return
    outcomes = list(memories.store(ledger, finding, spoken, verdicts))
    yield from outcomes
    # Words that are held for review change no signal yet, and those that were rejected or edited away raise none.
    if outcomes and ledger.space.policy.hold_for_review:
        verdicts = replace(
            verdicts, signals=tuple(each for each in verdicts.signals if each[1].changed < judging.DOUBTS)
        )
    if memories.DROPPED not in outcomes:
        yield from signals.apply(ledger, spoken, finding.quote, verdicts, finding.signals, finding.message)
        if finding.question:
            note_question(finding.message, finding.quote, *finding.question)
    sharing.share_by_rule(ledger, ledger.memories.values())


def _is_still_asked(finding: Finding) -> bool:
    """The question's round may have been erased since it was read."""
    if finding.question is None:
        return True
    return Message.objects.filter(id=finding.question[0].id, content__contains=finding.question[1]).exists()


def _is_unchanged(message: Message) -> bool:
    same = Message.objects.filter(id=message.id, content=message.content)
    return same.filter(round__in=_as_it_was_read(message.round)).exists()


def _as_it_was_read(round_: Round) -> QuerySet[Round]:
    """Matches nothing once the round is erased, marked as an error, restored from that, or reflected on elsewhere."""
    return unreflected(Round.objects.filter(id=round_.id, reflect_after=round_.reflect_after))
