"""Chooses the memories of a run, and puts them into groups."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.core.batching import batched
from memory.language.detection import language_or_script
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.dream.grouping import find_groups
from reflection.dream.models import Dream, DreamChange, DreamSource
from reflection.lifecycle import rules
from reflection.lifecycle.ageing import accepted
from reflection.lifecycle.thresholds import limits_of

Action, Outcome, Stage = DreamChange.Action, DreamChange.Outcome, Memory.Stage
Step = tuple[str, Sequence[Memory]]  # An action and its memories.

STEPS_AT_ONCE = 25

# A result has these in common with all its sources, so that every filter and mute treats it as it treated them.
SHARED_FIELDS = ("category_id", "kind", "project_id", "data_source", "own", "speaker", "author_id", "metadata")


def mergeable() -> QuerySet[Memory]:
    """A result is never merged again: it follows its own sources, and a second run must find nothing to do."""
    unmerged = accepted().filter(~in_doubt(), distilled_into=None).exclude(kind=Memory.Kind.EVENT)
    return unmerged.exclude(stage=Stage.PRUNED).exclude(method=Memory.Method.DREAM)


def in_doubt() -> Q:
    """Selects both sides of a doubt, which stay as they were said until it is settled."""
    return Q(doubted_by__isnull=False) | Q(Exists(Memory.objects.filter(doubted_by=OuterRef("id"))))


def choose_steps(dream: Dream) -> list[Step]:
    rows = mergeable().filter(space=dream.space)
    if dream.trigger == Dream.Trigger.SCHEDULE:
        rows = rows.filter(~Exists(_refused_or_undone()), stage=Stage.ARCHIVED)
    groups = list(_groups(_unprotected(dream, rows)))
    steps: list[Step] = [(Action.MERGE, group) for group in groups]
    if dream.trigger == Dream.Trigger.TIDY:
        merged = set(chain.from_iterable(groups))
        archived = _unprotected(dream, accepted().filter(space=dream.space, stage=Stage.ARCHIVED))
        steps += [(Action.COMPRESS, [memory]) for memory in archived if memory not in merged]
    return steps


def record_steps(dream: Dream, steps: Sequence[Step]) -> None:
    """Starts a queued run. The log is written in parts, since requests wait for the ledger."""
    wanted = Dream.objects.filter(id=dream.id, undone_at=None)
    dream.log.filter(outcome=Outcome.WAITING).delete()  # A slice that was killed may have written some.
    for part in batched(enumerate(steps), STEPS_AT_ONCE):
        with open_ledger(dream.space):
            if not wanted.exists():
                return
            _record(dream, part)
    with open_ledger(dream.space):
        if wanted.update(status=Dream.Status.RUNNING) and not dream.dry_run:
            # Agents see no difference, so this passing stage needs no entry in the history.
            chosen = DreamSource.objects.filter(change__dream=dream, stage=Stage.ARCHIVED).values("memory")
            Memory.objects.filter(id__in=chosen, stage=Stage.ARCHIVED).update(stage=Stage.DREAM)


def split_off(change: DreamChange, memories: Collection[Memory]) -> None:
    """Makes some of a waiting change's sources a step of their own, at the end of the run."""
    with open_ledger(change.dream.space):
        log = DreamChange.objects.filter(dream=change.dream_id)
        if log.filter(id=change.id, outcome=Outcome.WAITING).exists():
            position = log.latest("position").position + 1
            step = DreamChange.objects.create(dream=change.dream, position=position, action=change.action)
            change.sources.filter(memory__in=memories).update(change=step)


def _record(dream: Dream, steps: Sequence[tuple[int, Step]]) -> None:
    chosen = [each.id for _position, (_action, memories) in steps for each in memories]
    present = set(Memory.objects.filter(id__in=chosen).values_list("id", flat=True))
    changes, sources = [], []
    for position, (action, memories) in steps:
        changes.append(change := DreamChange(dream=dream, position=position, action=action))
        sources += [
            DreamSource(change=change, memory=each, version=each.version, stage=each.stage, staged_at=each.staged_at)
            for each in memories
            if each.id in present
        ]
    DreamChange.objects.bulk_create(changes)
    DreamSource.objects.bulk_create(sources)


def _refused_or_undone() -> QuerySet[DreamSource]:
    """Unasked, Dream doesn't repeat what a person undid, nor pay again for what was refused."""
    refused = Q(change__outcome=Outcome.REFUSED, change__dream__dry_run=False, version=F("memory__version"))
    return DreamSource.objects.filter(refused | Q(change__outcome=Outcome.UNDONE), memory=OuterRef("id"))


def _unprotected(dream: Dream, rows: QuerySet[Memory]) -> list[Memory]:
    limits, now = limits_of(dream.space_id), timezone.now()
    in_order = rows.defer("lookup_keys", "summary").order_by("at", "id")
    return [memory for memory in in_order if not rules.is_protected(memory, limits, now)]


def _groups(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    alike = defaultdict(list)
    for memory in memories:
        alike[language_or_script(memory.text), *(str(getattr(memory, name)) for name in SHARED_FIELDS)].append(memory)
    for members in alike.values():
        # A result of compressed memories alone would take a place in the budget, and free none.
        compressed = {place for place, memory in enumerate(members) if memory.stage == Stage.COMPRESSED}
        for group in find_groups([memory.text for memory in members], followers=compressed):
            yield [members[place] for place in group]
