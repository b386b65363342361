"""Finds the few memories and signals that new words may bear on."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from pgvector import HalfVector
from pgvector.django import CosineDistance

from memory.ai import embedder
from memory.ai.encoders.base import Floats
from memory.ai.likeness import NEAR, likeness, vector_of
from memory.index.models import Passage
from memory.language import statements
from memory.memories.models import Memory
from reflection.signals.models import Signal

Known = TypeVar("Known", Memory, Signal)

# What has less than this share of the nearest one's score is seldom meant.
_RUNNER_UP = 0.55
_BY_VECTOR, _WITHOUT_VECTOR = 30, 200


def nearest_memories(said: Memory, words: str, among: QuerySet[Memory], most: int) -> list[Memory]:
    """`said` tells who spoke, and where. What Dream wrote follows its sources, so it is left out."""
    among = among.filter(space=said.space, own=said.own).exclude(method=Memory.Method.DREAM).exclude(id=said.id)
    if said.speaker:
        among = among.filter(speaker__in=[said.speaker, ""] if said.own else [said.speaker])
    embedded = Passage.objects.filter(start=0, embedded_by=embedder.describe() or "-")
    waiting = among.filter(~Exists(embedded.filter(memory=OuterRef("id")))).order_by("-at")[:_WITHOUT_VECTOR]
    vectors: dict[Memory, Floats | None] = dict.fromkeys(waiting)
    if (vector := vector_of(words)) is not None:
        close = embedded.filter(memory__in=among).order_by(CosineDistance("embedding", HalfVector(vector)))
        for passage in close.select_related("memory").defer("terms", "word_bits")[:_BY_VECTOR]:
            assert passage.memory
            vectors[passage.memory] = np.asarray(passage.embedding, np.float32)
    return _nearest(words, [each for each in vectors.items() if _is_within_reach(said, each[0])], most)


def nearest_signals(said: Memory, words: str, most: int) -> list[Signal]:
    """A dismissal holds in every source and project."""
    if not (said.own and said.space.is_personal):
        return []
    here = Q(data_source__in=["", said.data_source]) & (Q(project=None) | Q(project=said.project_id))
    wanted = (here & Q(closed_as="", at__lte=said.at)) | Q(closed_as=Signal.Status.DISMISSED)
    signals = Signal.objects.filter(wanted, space=said.space).order_by("closed_as", "-at")[:_WITHOUT_VECTOR]
    return _nearest(words, [(signal, None) for signal in signals], most)


def _is_within_reach(said: Memory, other: Memory) -> bool:
    """What a person says of themselves holds in every source and project. "I" is someone else for each author."""
    is_personal = statements.read(other.text).is_personal
    if said.own and other.author_id != said.author_id and (is_personal or statements.read(said.text).is_personal):
        return False
    if other.project_id == said.project_id and other.data_source in ("", said.data_source):
        return True
    return other.kind == Memory.Kind.PREFERENCE or (other.kind == Memory.Kind.FACT and is_personal)


def _nearest(words: str, known: Iterable[tuple[Known, Floats | None]], most: int) -> list[Known]:
    scores = {each: likeness(words, each.text, stored) for each, stored in known}
    least = max(NEAR, max(scores.values(), default=0) * _RUNNER_UP)
    return [each for each in sorted(scores, key=scores.__getitem__, reverse=True)[:most] if scores[each] >= least]
