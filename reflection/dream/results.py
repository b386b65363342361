"""A result follows its sources, and what people decide about a result holds for its sources."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q

from memory.identity.models import Space
from memory.memories import corrections, matching, suppression
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.dream import drafting, wordings
from reflection.dream.models import DreamChange, DreamSource
from reflection.dream.planning import SHARED_FIELDS
from reflection.dream.wordings import Fuller
from reflection.lifecycle.ageing import move, shortened

Reason, Stage, Status = MemoryChange.Reason, Memory.Stage, Memory.Status

REDUCED = (Stage.COMPRESSED, Stage.PRUNED)
_DISCARDED = (Status.TRASHED, Status.REJECTED)
_EDITABLE = ("category_id", "kind", "metadata")


def create_result(ledger: Ledger, sources: Sequence[Memory], text: str, fuller: Fuller) -> Memory:
    result = Memory(
        space=ledger.space,
        method=Memory.Method.DREAM,
        stage=Stage.RECENT,
        text=text,
        summary=drafting.session_summary(text, sources, {source.id: source.stage for source in sources}, fuller),
        severity=Memory.Severity.NORMAL if sources[0].severity else "",
        times_said=1 + sum(source.times_said - 1 for source in sources),
        times_recalled=sum(source.times_recalled for source in sources),
        **{name: getattr(sources[0], name) for name in SHARED_FIELDS},
        **_derived(sources),
    )
    ledger.add(result, Reason.DISTILLED)
    for source in sources:
        move(ledger, source, Stage.COMPRESSED, Reason.DISTILLED, cause=result, distilled_into=result)
    wordings.record(ledger, sources, fuller)
    return result


def follow_changes(space: Space, memories: Sequence[Memory]) -> None:
    """Runs in the transaction of every change, so no result ever holds a claim that was corrected or deleted."""
    changed = {memory.id for memory in memories if memory.method == Memory.Method.DREAM}
    result_ids = changed | {memory.distilled_into_id for memory in memories if memory.distilled_into_id}
    if not result_ids:
        return
    with open_ledger(space) as ledger:
        for result in Memory.objects.filter(id__in=result_ids):
            if result.id in changed:
                _pass_down(ledger, result)
                _keep_in_sessions(result)
            _reconcile(ledger, result)
    for memory in memories:
        if memory.id in ledger.memories:
            memory.refresh_from_db()


def rebuild(ledger: Ledger, result: Memory) -> bool:
    """Writes the result again from the sources that it still has. Returns False when too few are left."""
    sources = _sources(result)
    if len(sources) < 2 or (written := drafting.draft_built_in(sources, wordings.recorded([result.id]))).fault:
        return False
    summary = _summary(result, written.text, sources)
    if (written.text, summary) != (result.text, result.summary):
        ledger.change(result, Reason.REBUILT, text=written.text, summary=summary, **_derived(sources))
    return True


def said_in_sessions(result_ids: Collection[UUID]) -> set[UUID]:
    """Returns the sources whose words a session gets by loading these results."""
    abridged = Q(change__result__stage=Stage.RECENT) & ~Q(change__result__summary=F("change__result__text"))
    faded = DreamSource.objects.filter(abridged, memory=OuterRef("id"), change__result=OuterRef("distilled_into"))
    unsaid = Exists(faded.exclude(stage__in=drafting.IN_SESSIONS))
    return set(Memory.objects.filter(~unsaid, distilled_into__in=result_ids).values_list("id", flat=True))


def release_all(ledger: Ledger, result: Memory, reason: str) -> None:
    for source in _sources(result):
        _release(ledger, source, reason)


def undo_merge(ledger: Ledger, result: Memory) -> None:
    """Sources that followed the result into the trash come back. A rejection was of what they say, so it holds."""
    trashed = [source.id for source in _sources(result) if source.status == result.status == Status.TRASHED]
    release_all(ledger, result, Reason.UNDONE)
    if not was_edited(result):
        delete_result(ledger, result)
    elif result.status in (Status.ACCEPTED, Status.PENDING):
        corrections.take_out_of_force(ledger, result, status=Status.TRASHED, reason=Reason.UNDONE)
    for source_id in trashed:
        _bring_back(ledger, Memory.objects.get(id=source_id))  # Changing one can change the next.


def delete_result(ledger: Ledger, result: Memory) -> None:
    if result.supersedes.exists():
        corrections.take_out_of_force(ledger, result, status=Status.TRASHED, reason=Reason.TRASHED)
    ledger.forget(result)
    result.delete()


def was_edited(result: Memory) -> bool:
    """Says whether a person or an agent has replaced Dream's words in the result."""
    written = result.history.filter(reason__in=[Reason.DISTILLED, Reason.REBUILT]).order_by("version").last()
    return written is None or written.text != result.text


def _keep_in_sessions(result: Memory) -> None:
    """An edit clears the summary, without which sessions leave a recent result out."""
    if result.stage == Stage.RECENT and not result.summary and _was(result, Reason.EDITED):
        result.summary = result.text if was_edited(result) else _summary(result, result.text, _sources(result))
        result.save(update_fields=["summary"])


def _summary(result: Memory, text: str, sources: Sequence[Memory]) -> str:
    if result.history.exclude(stage=Stage.RECENT).exists():  # It has lived on, as any other memory does.
        return shortened(text, result.stage)
    logged = dict(DreamSource.objects.filter(change__result=result).values_list("memory_id", "stage"))
    stages = {source.id: logged.get(source.id, Stage.ACTIVE) for source in sources}  # An import has no log.
    return drafting.session_summary(text, sources, stages, wordings.recorded([result.id]))


def _derived(sources: Sequence[Memory]) -> dict[str, Any]:
    return {"at": drafting.said_at(sources), "confidence": min(source.confidence for source in sources)}


def _sources(result: Memory) -> list[Memory]:
    return list(result.distilled_from.select_related("author").order_by("at", "id"))


def _pass_down(ledger: Ledger, result: Memory) -> None:
    for source_id in [source.id for source in _sources(result)]:
        source = Memory.objects.get(id=source_id)  # Changing one can change the next.
        if result.status in _DISCARDED and source.status in (Status.ACCEPTED, *_DISCARDED):
            _discard(ledger, source, result.status)
        elif result.status == Status.ACCEPTED and source.status in _DISCARDED and _was(result, Reason.RESTORED):
            _bring_back(ledger, source)
        edits = {name: getattr(result, name) for name in _EDITABLE if getattr(result, name) != getattr(source, name)}
        if edits and _was(result, Reason.EDITED):
            ledger.change(source, Reason.EDITED, cause=result, **edits)


def _discard(ledger: Ledger, source: Memory, status: str) -> None:
    if source.status != status:
        if status == Status.REJECTED:
            suppression.suppress(source)
        reason = Reason.REJECTED if status == Status.REJECTED else Reason.TRASHED
        corrections.take_out_of_force(ledger, source, status=status, reason=reason)


def _bring_back(ledger: Ledger, source: Memory) -> None:
    if source.status == Status.REJECTED:
        suppression.unsuppress(source)
    if not matching.find_twin(ledger, source):
        corrections.bring_back(ledger, source)


def _was(memory: Memory, reason: str) -> bool:
    return memory.history.filter(version=memory.version, reason=reason).exists()


def _reconcile(ledger: Ledger, result: Memory) -> None:
    sources = _sources(result)
    texts = _texts_when_distilled(result)
    status = Status.ACCEPTED if result.status == Status.PENDING else result.status
    outdated = [source for source in sources if source.status != status or texts.get(source.id) != source.text]
    leaving = [source for source in sources if source in outdated or not _belongs(source, result)]
    # A doubt is shown and settled on the memory itself. An edited result can't be rewritten, so it carries the doubt.
    if (doubted := [source for source in sources if source.doubted_by_id]) and not was_edited(result):
        leaving += [source for source in doubted if source not in leaving]
    if not leaving:
        return
    for source in leaving:
        _release(ledger, source, Reason.RELEASED)
    if not was_edited(result):
        if not rebuild(ledger, result):
            release_all(ledger, result, Reason.RELEASED)
            delete_result(ledger, result)
    elif result.status == Status.ACCEPTED and any(source.superseded_by_id != result.id for source in outdated):
        # Nobody's own words are overwritten. They wait for review, out of every context.
        release_all(ledger, result, Reason.RELEASED)
        ledger.change(result, Reason.DISPUTED, cause=outdated[0], status=Status.PENDING)


def _texts_when_distilled(result: Memory) -> dict[UUID, str]:
    return dict(MemoryChange.objects.filter(cause=result, reason=Reason.DISTILLED).values_list("memory_id", "text"))


def _belongs(source: Memory, result: Memory) -> bool:
    return source.stage in REDUCED and all(getattr(source, name) == getattr(result, name) for name in _EDITABLE)


def _release(ledger: Ledger, source: Memory, reason: str) -> None:
    """Returns a source to the stage that it had before the merge, unless it has been brought back already."""
    found = DreamSource.objects.filter(
        memory=source, change__result=source.distilled_into_id, change__action=DreamChange.Action.MERGE
    ).first()
    if source.stage not in REDUCED:
        ledger.change(source, reason, distilled_into=None)
    elif found:
        move(ledger, source, found.stage, reason, distilled_into=None, staged_at=found.staged_at)
    else:  # It was imported, without the log.
        move(ledger, source, Stage.ACTIVE, reason, distilled_into=None)
