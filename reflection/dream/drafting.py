"""Writes the text that would stand for a group of memories, and checks it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import UUID

from memory.ai.llm import gateway
from memory.ai.llm.errors import Unusable
from memory.language.dates import find_periods
from memory.memories.models import Memory
from reflection.dream import wordings
from reflection.dream.distilling import distil
from reflection.dream.losslessness import find_fault
from reflection.dream.models import DreamChange
from reflection.dream.wordings import Fuller
from reflection.lifecycle import abridging

Fault, Method = DreamChange.Fault, Memory.Method

LONGEST_GROWTH = 1.25
IN_SESSIONS = (Memory.Stage.ACTIVE, Memory.Stage.RECENT)


@dataclass(frozen=True)
class Draft:
    method: str
    text: str = ""
    fault: str = ""
    fuller: Fuller = field(default_factory=dict)


def draft(memories: Sequence[Memory], *, tenant_id: UUID) -> Draft:
    """Call it outside a transaction. When the language model is down, its error comes through and the work waits."""
    fuller = wordings.find_fuller(memories)
    sources = _statements(memories, said_at(memories), fuller)
    if len(sources) == 1 or not gateway.model_name():
        return draft_built_in(memories, fuller)
    from reflection.dream import llm  # Imported late: pydantic is large.

    try:
        text = llm.distil(sources, tenant_id=tenant_id)
    except Unusable:
        return Draft(Method.LLM, fault=Fault.REPLY)
    is_padded = len(text) > LONGEST_GROWTH * len(". ".join(sources))
    return Draft(Method.LLM, text, find_fault(sources, text) or (Fault.CONTENT if is_padded else ""), fuller)


def draft_built_in(memories: Sequence[Memory], fuller: Fuller) -> Draft:
    sources = _statements(memories, said_at(memories), fuller)
    text = distil(sources)
    return Draft(Method.BUILTIN, text, find_fault(sources, text), fuller)


def session_summary(text: str, sources: Sequence[Memory], stages: Mapping[UUID, str], fuller: Fuller) -> str:
    """Returns what sessions showed of the sources at those stages, so that a merge brings no faded text back."""
    shown = [copy(source) for source in sources if stages[source.id] in IN_SESSIONS]
    for source in shown:
        if stages[source.id] == Memory.Stage.RECENT:
            source.text = abridging.summary(source.text)
    if [source.text for source in shown] == [source.text for source in sources]:
        return text
    return distil(_statements(shown, said_at(sources), fuller)) if shown else ""


def said_at(memories: Sequence[Memory]) -> datetime:
    """A result carries the time of its latest source."""
    return max(memory.at for memory in memories)


def _statements(memories: Sequence[Memory], at: datetime, fuller: Fuller) -> list[str]:
    in_order = sorted(wordings.fullest(memories, fuller), key=lambda memory: (memory.at, memory.text))
    return [_anchored(memory, at) for memory in in_order]


def _anchored(memory: Memory, at: datetime) -> str:
    """Adds the day on which it was said, if "Friday" would mean another day under the result's date."""
    zone = memory.author.zone if memory.author else UTC
    said, later = memory.at.astimezone(zone), at.astimezone(zone)
    if said.date() == later.date() or _days(memory.text, said) == _days(memory.text, later):
        return memory.text
    words = memory.text.rstrip(".!。！")
    return f"{words} ({said.date().isoformat()}){memory.text[len(words) :]}"


def _days(text: str, said: datetime) -> list[tuple[object, object]]:
    return [(period.start, period.end) for period in find_periods(text, said)]
