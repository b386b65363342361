"""A memory that is written without a kind gets one from the classifier, which an upper app supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from memory.memories.models import Memory


@dataclass
class Classifier:
    kind_of: Callable[[str], str] = lambda _text: Memory.Kind.FACT
    severity_of: Callable[[str], str] = lambda _text: Memory.Severity.NORMAL


classifier = Classifier()


def severity_for(kind: str, text: str) -> str:
    return classifier.severity_of(text) if kind == Memory.Kind.LESSON else ""
