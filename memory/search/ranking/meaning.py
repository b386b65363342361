"""A query's meaning is its vectors, with the scale of the model that made them."""

from dataclasses import dataclass

from memory.ai.encoders.base import Embedding
from memory.ai.encoders.calibration import Calibration


@dataclass(frozen=True)
class Meaning:
    embedding: Embedding
    calibration: Calibration

    @property
    def has_words(self) -> bool:
        return bool(self.embedding.words) and self.calibration.has_words
